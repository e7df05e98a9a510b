package oracle_test

import (
	"math"
	"math/big"
	"slices"
)

// exactBits is enough that no sum or product here is ever rounded.
const exactBits = 1 << 20

func exact(x float64) *big.Float { return new(big.Float).SetPrec(exactBits).SetFloat64(x) }

func times(factors ...*big.Float) *big.Float {
	product := exact(1)
	for _, factor := range factors {
		product.Mul(product, factor)
	}
	return product
}

func minus(a, b *big.Float) *big.Float { return exact(0).Sub(a, b) }

// ratio returns a / b, correctly rounded.
func ratio(a, b *big.Float) float64 {
	quotient := new(big.Float).SetPrec(64).SetMode(big.ToZero).Quo(a, b)
	if quotient.Acc() != big.Exact {
		// A bit below the last one keeps the second rounding from seeing a tie.
		nudge := new(big.Float).SetMantExp(quotient, -70)
		quotient.SetPrec(200).Add(quotient, nudge)
	}
	x, _ := quotient.Float64()
	return x
}

// rootOfRatio rounds a / b to 53 bits and then takes the root, so that stddev(x) is sqrt(variance(x)) wherever that is in range.
func rootOfRatio(a, b *big.Float) float64 {
	quotient := new(big.Float).SetPrec(53).Quo(a, b)
	half := quotient.MantExp(nil) / 2
	scaled, _ := quotient.SetMantExp(quotient, -2*half).Float64()
	return math.Ldexp(math.Sqrt(scaled), half)
}

// sample is the values of a column, and their sum.
type sample struct {
	values []float64
	// unit is what the values must be divided by.
	unit *big.Float
	n    *big.Float
	sum  *big.Float
	// wild is the float sum of the values that are not finite, or 0. With any of them there is no exact sum.
	wild float64
	// deviations are n times each value's distance from the mean.
	deviations []*big.Float
	moments    map[int]*big.Float
}

func newSample(values []float64, unit float64) *sample {
	s := &sample{values: values, unit: exact(unit), n: exact(float64(len(values))), sum: exact(0), moments: map[int]*big.Float{}}
	for _, x := range values {
		if x-x == 0 {
			s.sum.Add(s.sum, exact(x))
		} else {
			s.wild += x
		}
	}
	if s.wild == 0 {
		for _, x := range values {
			deviation := exact(x)
			s.deviations = append(s.deviations, deviation.Sub(deviation.Mul(deviation, s.n), s.sum))
		}
	}
	return s
}

func (s *sample) less(count int) *big.Float { return exact(float64(len(s.values) - count)) }

// moment returns the sum of a power of the deviations.
func (s *sample) moment(power int) *big.Float {
	if s.moments[power] == nil {
		s.moments[power] = sumOfProducts(slices.Repeat([][]*big.Float{s.deviations}, power)...)
	}
	return s.moments[power]
}

func sumOfProducts(columns ...[]*big.Float) *big.Float {
	sum, term, partial := exact(0), exact(0), exact(0)
	for row, first := range columns[0] {
		term.Set(first)
		for _, column := range columns[1:] {
			term, partial = partial.Mul(term, column[row]), term
		}
		sum, partial = partial.Add(sum, term), sum
	}
	return sum
}

func (s *sample) total() string {
	switch {
	case len(s.values) == 0:
		return null
	case s.wild != 0:
		return floatText(s.wild)
	case !slices.ContainsFunc(s.values, func(x float64) bool { return x != 0 || !math.Signbit(x) }):
		return "-0"
	}
	return floatText(ratio(s.sum, s.unit))
}

func (s *sample) mean() string {
	if len(s.values) == 0 || s.wild != 0 {
		return s.total()
	}
	return floatText(ratio(s.sum, times(s.n, s.unit)))
}

// spread is the variance if finish is ratio, and the deviation if it is rootOfRatio.
func (s *sample) spread(ddof int, finish func(a, b *big.Float) float64) string {
	switch {
	case len(s.values) <= ddof:
		return null
	case s.wild != 0:
		return "NaN"
	}
	return floatText(finish(s.moment(2), times(s.n, s.n, s.less(ddof), s.unit, s.unit)))
}

// skewness is n / ((n-1)(n-2)) times the sum of cubed z-scores, with the sample deviation.
func (s *sample) skewness() string {
	if len(s.values) < 3 || s.moment(2).Sign() == 0 {
		return null
	}
	squares, cubes := s.moment(2), s.moment(3)
	size := rootOfRatio(times(s.n, s.n, s.less(1), cubes, cubes), times(s.less(2), s.less(2), squares, squares, squares))
	return floatText(float64(cubes.Sign()) * size)
}

// kurtosis is n(n+1) / ((n-1)(n-2)(n-3)) times the sum of z-scores to the fourth, less 3(n-1)² / ((n-2)(n-3)).
func (s *sample) kurtosis() string {
	if len(s.values) < 4 || s.moment(2).Sign() == 0 {
		return null
	}
	squared := times(s.moment(2), s.moment(2))
	excess := minus(times(s.n, s.less(-1), s.less(1), s.moment(4)), times(exact(3), s.less(1), s.less(1), squared))
	return floatText(ratio(excess, times(s.less(2), s.less(3), squared)))
}

// pairs is two columns on the rows where neither is NULL. Only the first may be wild.
type pairs struct {
	a, b     *sample
	products *big.Float
}

func newPairs(a, b []float64) *pairs {
	p := &pairs{a: newSample(a, 1), b: newSample(b, 1)}
	p.products = sumOfProducts(p.a.deviations, p.b.deviations)
	return p
}

func (p *pairs) covariance(ddof int) string {
	switch {
	case len(p.a.values) <= ddof:
		return null
	case p.a.wild != 0:
		return "NaN"
	}
	return floatText(ratio(p.products, times(p.a.n, p.a.n, p.a.less(ddof))))
}

func (p *pairs) correlation() string {
	switch {
	case p.b.moment(2).Sign() == 0, p.a.wild == 0 && p.a.moment(2).Sign() == 0:
		return null
	case p.a.wild != 0:
		return "NaN"
	}
	return floatText(float64(p.products.Sign()) * rootOfRatio(times(p.products, p.products), times(p.a.moment(2), p.b.moment(2))))
}
