// Package fn holds the signatures of operators, casts, functions and aggregates,
// and PostgreSQL's rules for choosing among them. It evaluates nothing.
package fn

import "github.com/lookbackdb/lookback/sql/types"

// Volatility says what a function's result depends on besides its arguments.
type Volatility uint8

const (
	// Immutable depends on nothing else.
	Immutable Volatility = iota
	// Stable depends on the time zone, which is UTC inside a materialized view.
	Stable
	// Volatile depends on the session or may change with each call.
	Volatile
)

// Signature is one resolved overload of an operator, cast or scalar function.
// It has concrete types only, with one entry in Args per argument given.
type Signature struct {
	// Name is the function's name, the operator's symbol, or CastName.
	Name       string
	Args       []types.Type
	Result     types.Type
	Volatility Volatility
	// Strict says that a NULL argument always gives NULL.
	Strict bool
	// ReturnsSet marks unnest, generate_series and their like.
	ReturnsSet bool
	// Overload is the key of the declaration that matched, such as "lpad(text,int4,text?)".
	// Kernels are registered under it.
	Overload string
	// UTC says that the function takes UTC for the session's time zone.
	UTC bool
	// Server says that the function needs the definitions or the session, and has no kernel of its own.
	Server bool
}

// InUTC returns the function as a materialized view calls it.
func (s *Signature) InUTC() *Signature {
	if s.Volatility != Stable {
		return s
	}
	pinned := *s
	pinned.Volatility, pinned.UTC = Immutable, true
	return &pinned
}

// CastName and AssignName are the Name of explicit and of other casts. They differ only
// where an explicit cast cuts a value that an assignment refuses, as with varchar(n).
const (
	CastName   = "cast"
	AssignName = "assign"
)

// Aggregate is one resolved overload of an aggregate function.
type Aggregate struct {
	// Name is canonical: mean resolves to avg.
	Name string
	// Args are read from each row. Options follow them in the call and are
	// the same for every row: a quantile, ddof, k.
	Args, Options []types.Type
	Result        types.Type
	Distinct      bool
	// UsesOrder says that the result depends on each row's event time and arrival.
	UsesOrder bool
	// NeedsEventTime says that the call has no meaning over rows without one: last(x), decayed_sum.
	NeedsEventTime bool
	// Decays says that the result depends on the time of the read as well as on the rows.
	Decays bool
	// Linear says that the state grows with the rows, so no tile can stand for them.
	Linear bool
}
