// Package precise computes elementary functions more exactly than package math.
//
// PostgreSQL uses the C library, whose results are nearly always the closest float. Go's can be
// several units off in the last place, which shows: its Log10(1000) is 2.9999999999999996.
// These work in about 100 bits and round once, so they also agree across processors.
package precise

import "math"

// wide is the unrounded sum hi + lo, where hi is that sum rounded.
type wide struct{ hi, lo float64 }

func widen(x float64) wide { return wide{hi: x} }

func sum(a, b float64) wide {
	s := a + b
	fromB := s - a
	return wide{s, (a - (s - fromB)) + (b - fromB)}
}

func product(a, b float64) wide {
	p := float64(a * b) // the conversion forbids fusing with a later addition
	return wide{p, math.FMA(a, b, -p)}
}

func (a wide) neg() wide { return wide{-a.hi, -a.lo} }

func (a wide) add(b wide) wide {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+(a.lo+b.lo))
}

func (a wide) mul(b wide) wide {
	p := product(a.hi, b.hi)
	return sum(p.hi, p.lo+math.FMA(a.hi, b.lo, float64(a.lo*b.hi)))
}

func (a wide) div(b wide) wide {
	q := a.hi / b.hi
	if q == 0 || math.IsInf(q, 0) {
		return widen(q)
	}
	return sum(q, a.add(b.mul(widen(-q))).hi/b.hi)
}

func (a wide) sqrt() wide {
	root := math.Sqrt(a.hi)
	if root == 0 {
		return wide{}
	}
	return sum(root, a.add(product(root, -root)).hi/(2*root))
}

// series holds the coefficients of a power series, lowest first.
type series []wide

// newSeries returns the series whose nth coefficient is 1/denominator(n).
func newSeries(terms int, denominator func(n int) float64) series {
	s := make(series, terms)
	for n := range s {
		s[n] = widen(1).div(widen(denominator(n)))
	}
	return s
}

// at sums the series. Past the first few, the terms are too small to need more than a float.
func (s series) at(x wide) wide {
	const wideTerms = 4
	tail := 0.0
	for n := len(s) - 1; n >= wideTerms; n-- {
		tail = math.FMA(tail, x.hi, s[n].hi)
	}
	total := widen(tail)
	for n := wideTerms - 1; n >= 0; n-- {
		total = total.mul(x).add(s[n])
	}
	return total
}

func factorial(n int) float64 {
	f := 1.0
	for ; n > 1; n-- {
		f *= float64(n)
	}
	return f
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
