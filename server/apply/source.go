package apply

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// written is a statement, and the file in which its positions count.
type written[T ast.Node] struct {
	file *ast.File
	node T
}

func (w written[T]) place() string { return placeIn(w.file, w.node.Pos()) }

// each passes every statement to a step, and puts the first error in its place.
func each[T ast.Node](statements []written[T], step func(T) error) error {
	for _, w := range statements {
		if err := step(w.node); err != nil {
			return locate(w.file, types.AsError(err).At(w.node.Pos()))
		}
	}
	return nil
}

// lineAround returns the text of a line, on either side of an offset in it.
func lineAround(file *ast.File, offset int) (before, after string) {
	before = file.Text[strings.LastIndexByte(file.Text[:offset], '\n')+1 : offset]
	after, _, _ = strings.Cut(file.Text[offset:], "\n")
	return before, after
}

func placeIn(file *ast.File, offset int) string {
	before, _ := lineAround(file, offset)
	return fmt.Sprintf("%s:%d:%d", file.Name, strings.Count(file.Text[:offset], "\n")+1, utf8.RuneCountInString(before)+1)
}

// locate restates an error as a compiler would. It quotes nothing of a file that may hold a password or a secret.
func locate(file *ast.File, failure *types.Error) error {
	offset := min(max(failure.Position-1, 0), len(file.Text))
	if before, after := lineAround(file, offset); strings.ContainsFunc(before+after, isInvisible) {
		failure.Hint = strings.TrimSpace(failure.Hint + " This line has a no-break space or another invisible character. Type it again.")
	}
	concealed := *failure
	concealed.Position = offset + 1
	if sql.Conceal([]byte(file.Text), &concealed); concealed.Position != 0 {
		failure.Detail = strings.TrimSuffix(excerpt(lineAround(file, offset))+"\n"+failure.Detail, "\n")
	}
	failure.Message, failure.Position = placeIn(file, offset)+": "+concealed.Message, 0
	return failure
}

func isInvisible(r rune) bool { return r != '\t' && !unicode.IsPrint(r) }

// excerpt shows part of a line, with a mark under the place where its halves meet.
func excerpt(before, after string) string {
	const reach = 60
	blank := func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}
	left, right := []rune(strings.Map(blank, before)), []rune(strings.Map(blank, after))
	left, right = left[max(0, len(left)-reach):], right[:min(len(right), reach)]
	return "  " + string(left) + string(right) + "\n  " + strings.Repeat(" ", len(left)) + "^"
}
