package eval

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// Every operation of an expression keeps its values for a whole batch, so a few large values, or
// very many operations, can take any amount of memory. Two things bound it. A pass over several
// rows gives up once it has made passBytes, and is tried again on fewer. And the buffers, which
// one row alone may make large, are claimed from the session's headroom before they grow.
const passBytes = 2 * vec.BatchBytes

// crowded ends a pass that has too many rows. It leaves the package only if the Env is Divisible.
type crowded struct{}

func (crowded) Error() string { return "too many rows for one pass" }

// IsCrowded reports whether an evaluation must be done again on fewer rows, as with Halve.
func IsCrowded(err error) bool {
	_, is := err.(crowded) //nolint:errorlint // It is never wrapped, and this is a hot path.
	return is
}

// Halve applies a step to the two halves of rows [lo, hi) in turn.
func Halve(lo, hi int, step func(lo, hi int) error) error {
	middle := (lo + hi) / 2
	if err := step(lo, middle); err != nil {
		return err
	}
	return step(middle, hi)
}

const largeValues = "the values of expressions"

// usage is the memory of the expressions that share an Env.
type usage struct {
	// Headroom is for the buffers. With no account, the values made for one row are held to types.MaxRowBytes.
	Headroom headroom.Claim
	// Divisible says that the caller would rather be told IsCrowded than be given large values for many rows.
	Divisible bool
	// made is the bytes of the pass under way, and held those of all buffers.
	made, held int
}

// Forget says that the expressions compiled so far are gone.
func (e *Env) Forget() { e.held, e.Grown = 0, false }

// expect is told that an operation over some rows is about to hold so many bytes.
func (e *Env) expect(bytes, rows int) error {
	if err := e.checkPass(e.made+bytes, rows); err != nil {
		return err
	}
	return e.Headroom.Raise(e.Context, e.held+bytes, largeValues)
}

func (e *Env) checkPass(made, rows int) error {
	switch {
	case made <= passBytes:
	case rows > 1:
		return crowded{}
	case made > types.MaxRowBytes && e.Headroom.Account == nil:
		return types.Errorf(types.ProgramLimitExceeded, "the values computed for one row exceed %d bytes", types.MaxRowBytes)
	}
	return nil
}

// buffer is a vector that an operation fills in each pass.
type buffer struct {
	types.Vector
	// counted is its part of usage.held.
	counted int
}

func newBuffer(t types.Type) buffer { return buffer{Vector: types.Vector{Type: t}} }

// note counts the bytes that a pass over some rows has just added to a buffer.
func (e *Env) note(b *buffer, added, rows int) error {
	if e.made += added; e.made <= passBytes && cap(b.Data) <= b.counted {
		return nil
	}
	if err := e.hold(&b.counted, cap(b.Data)); err != nil {
		return err
	}
	return e.checkPass(e.made, rows)
}

// hold raises one user's part of the memory held.
func (e *Env) hold(counted *int, bytes int) error {
	if bytes > *counted {
		e.held, *counted = e.held+bytes-*counted, bytes
	}
	e.Grown = e.Grown || *counted > vec.KeptBytes || e.held > 4*vec.KeptBytes
	return e.Headroom.Raise(e.Context, e.held, largeValues)
}

// pacer finds how many rows fit in a pass.
type pacer struct {
	env *Env
	// step is the most rows to try, or 0 for all.
	step int
}

// pass runs try on as many of the rows as fit, and returns how many that was.
func (p *pacer) pass(rows int, try func(rows int) error) (int, error) {
	// A subquery makes passes of its own in the middle of this one.
	outer := p.env.made
	for {
		if p.step > 0 {
			rows = min(rows, p.step)
		}
		p.env.made = 0
		err := try(rows)
		made := p.env.made
		p.env.made = outer
		if IsCrowded(err) && rows > 1 {
			p.step = max(1, rows/8)
			continue
		}
		if rows == p.step && made < passBytes/4 {
			p.step *= 2
		}
		return rows, err
	}
}
