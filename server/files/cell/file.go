// Package cell turns the cells of a file into typed values, and infers types from them.
//
// It reads the ways in which people and spreadsheets spell numbers and times. Where a spelling has two
// readings, the rest of the file decides; where that does not, the error names the flag that will.
package cell

import (
	"bytes"
	"fmt"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// Options is what the user has said of a file's values.
type Options struct {
	// Decimal is the decimal mark, or 0.
	Decimal byte
	// DateOrder is dmy, mdy, ymd or empty.
	DateOrder string
	// EpochUnit is s, ms, us, ns, excel or empty.
	EpochUnit string
	// Zone is that of times written with none.
	Zone *time.Location
	// Nulls are texts that mean NULL in every column.
	Nulls []string
	Trim  bool
	// Verbatim keeps the apostrophe that guards a formula.
	Verbatim bool
}

// Unsettled is the error for a value that needs a flag. It is no fault of its row, and so stops any load.
type Unsettled struct{ error }

func unsettled(format string, args ...any) error { return Unsettled{fmt.Errorf(format, args...)} }

// Survey reads a file afresh, and shows visit the text of its cells in columns of the chosen types until that returns false.
type Survey func(chosen func(types.Type) bool, visit func(text []byte) bool) error

// File is the conventions of one file, learned when first needed.
type File struct {
	Options
	delimiter   byte
	survey      Survey
	marks, days poll
	scratch     []byte
}

// NewFile returns the conventions of a file with the given delimiter, which is 0 if it has none.
func NewFile(options Options, delimiter byte, survey Survey) *File {
	f := &File{Options: options, delimiter: delimiter, survey: survey}
	f.marks = poll{winner: options.Decimal, closed: options.Decimal != 0}
	if options.DateOrder != "" {
		f.days = poll{winner: options.DateOrder[0], closed: true}
	}
	return f
}

// poll picks between two readings by the values that have only one.
type poll struct {
	// winner is 0 after a tie, and voted says whether that was of any votes.
	winner        byte
	closed, voted bool
}

func (p *poll) hold(survey Survey, chosen func(types.Type) bool, vote func(text []byte) byte) error {
	const enoughCells = 10_000
	votes, cells := map[byte]int{}, 0
	err := survey(chosen, func(text []byte) bool {
		if choice := vote(bytes.TrimSpace(text)); choice != 0 {
			votes[choice]++
		}
		cells++
		return cells < enoughCells || len(votes) == 0
	})
	most := 0
	for choice, count := range votes {
		if count > most {
			p.winner, most = choice, count
		} else if count == most {
			p.winner = 0
		}
	}
	if p.closed, p.voted = true, most > 0; err != nil {
		return Unsettled{err}
	}
	return nil
}
