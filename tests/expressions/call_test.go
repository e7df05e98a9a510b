package expressions

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// zone has daylight saving time, so that whatever ignores it is found out.
const zone = "America/New_York"

// maxSetRows is how much of a set is compared.
const maxSetRows = 40

const nullText = "<null>"

// argument is a literal, cast to t unless that is Unknown.
type argument struct {
	t    types.Type
	text string
	null bool
}

func (a argument) String() string {
	literal := "'" + strings.ReplaceAll(a.text, "'", "''") + "'"
	if a.null {
		literal = "NULL"
	}
	if a.t == types.Unknown {
		return literal
	}
	return fmt.Sprintf("(%s::%s)", literal, a.t)
}

// call is a function, an operator or, under fn.CastName, a cast to target.
type call struct {
	name   string
	args   []argument
	target types.Type
}

func (c call) isOperator() bool { return !unicode.IsLower(rune(c.name[0])) }

func (c call) sql(lists corpus) string {
	args := make([]string, len(c.args))
	var placeholders []string
	for i, arg := range c.args {
		args[i] = arg.String()
		placeholders = append(placeholders, fmt.Sprint("$", i+1), args[i])
	}
	switch spelling := lists["spelling "+c.name]; {
	case spelling != nil:
		return strings.NewReplacer(append(placeholders, "$*", strings.Join(args, ", "))...).Replace(spelling[0])
	case c.name == fn.CastName:
		return fmt.Sprintf("%s::%s", args[0], c.target)
	case !c.isOperator():
		return fmt.Sprintf("%q(%s)", c.name, strings.Join(args, ", "))
	case len(args) == 2:
		return args[0] + " " + c.name + " " + args[1]
	case strings.HasPrefix(c.name, "IS "):
		return args[0] + " " + c.name
	}
	return c.name + " " + args[0]
}

func (c call) resolve() (*fn.Signature, error) {
	argTypes := make([]types.Type, len(c.args))
	for i, arg := range c.args {
		argTypes[i] = arg.t
	}
	switch {
	case c.name == fn.CastName:
		return fn.ResolveCast(argTypes[0], c.target, fn.Explicit)
	case c.isOperator():
		return fn.ResolveOperator(c.name, argTypes)
	}
	return fn.Resolve(c.name, argTypes)
}

// outcome is a failure, or the type and the text of each row of a result.
type outcome struct {
	code    types.Code
	message string
	t       types.Type
	rows    []string
}

func failure(err error) outcome {
	known := types.AsError(err)
	return outcome{code: known.Code, message: known.Message}
}

func (o outcome) String() string {
	if o.code != "" {
		return fmt.Sprintf("%s %s", o.code, o.message)
	}
	return fmt.Sprintf("%s %.300q", o.t, o.rows)
}

// evaluator runs calls as the planner and the executor would.
type evaluator struct{ env scalar.Env }

func newEvaluator() (*evaluator, error) {
	location, err := time.LoadLocation(zone)
	return &evaluator{scalar.Env{Zone: location}}, err
}

// prepare resolves a call and coerces its arguments. Untyped literals go first, as PostgreSQL reads them first.
func (e *evaluator) prepare(c call) (*fn.Signature, []*types.Vector, error) {
	vectors := make([]*types.Vector, len(c.args))
	for i, arg := range c.args {
		vectors[i] = types.NewVector(arg.t)
		if arg.null {
			vectors[i].AppendNull()
		} else if err := types.TextParser(arg.t)(vectors[i], []byte(arg.text), e.env.Zone); err != nil {
			return nil, nil, err
		}
	}
	sig, err := c.resolve()
	for _, untyped := range []bool{true, false} {
		for i, arg := range c.args {
			if err == nil && (arg.t == types.Unknown) == untyped {
				vectors[i], err = e.coerce(vectors[i], sig.Args[i])
			}
		}
	}
	return sig, vectors, err
}

func (e *evaluator) coerce(v *types.Vector, to types.Type) (*types.Vector, error) {
	cast, err := fn.ResolveCast(v.Type, to, fn.Implicit)
	if err != nil {
		return nil, err
	}
	if fn.PreservesValue(cast) {
		v.Type = to
		return v, nil
	}
	return e.run(cast, []*types.Vector{v})
}

func (e *evaluator) run(sig *fn.Signature, args []*types.Vector) (*types.Vector, error) {
	out := types.NewVector(sig.Result)
	if !sig.ReturnsSet {
		kernel, err := scalar.New(sig)
		if err != nil {
			return nil, err
		}
		return out, kernel(&e.env, args, 1, out)
	}
	start, err := scalar.NewSet(sig)
	if err != nil {
		return nil, err
	}
	next, err := start(&e.env, args, 0)
	for more := true; err == nil && more && out.Len() < maxSetRows; {
		more, err = next(out, min(3, maxSetRows-out.Len()))
	}
	return out, err
}

func (e *evaluator) evaluate(c call) outcome {
	sig, args, err := e.prepare(c)
	if err != nil {
		return failure(err)
	}
	out, err := e.run(sig, args)
	if err != nil {
		return failure(err)
	}
	return outcome{t: sig.Result.Base(), rows: e.print(out)}
}

func (e *evaluator) print(v *types.Vector) (rows []string) {
	for row := range v.Len() {
		if v.IsNull(row) {
			rows = append(rows, nullText)
		} else {
			rows = append(rows, string(types.TextFormatter(v.Type)(nil, v, row, e.env.Zone)))
		}
	}
	return rows
}
