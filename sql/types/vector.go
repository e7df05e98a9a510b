package types

import "slices"

// Span locates one variable-length value in a Vector's Data.
type Span struct{ Start, Len uint32 }

// Vector is a column of values of one type.
//
// Only the slice that Type.Layout names is used. A NULL row holds the zero
// value there, so a loop that cannot fail may ignore Nulls. Spans may repeat,
// overlap and come in any order.
//
// A vector is written by its owner and read-only to everyone else. Reset keeps
// the memory, so a reader must copy what it wants to outlive the owner's next call.
type Vector struct {
	Type Type
	// Nulls is empty when no row is NULL, and otherwise has one entry per row.
	Nulls  []bool
	Ints   []int64
	Floats []float64
	Spans  []Span
	Data   []byte
}

// NewVector returns an empty vector of type t.
func NewVector(t Type) *Vector { return &Vector{Type: t} }

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Ints) + len(v.Floats) + len(v.Spans) }

// Size returns the bytes that the rows occupy.
func (v *Vector) Size() int { return 8*v.Len() + len(v.Nulls) + len(v.Data) }

// Reset empties the vector and keeps its memory.
func (v *Vector) Reset() {
	v.Nulls, v.Ints, v.Floats = v.Nulls[:0], v.Ints[:0], v.Floats[:0]
	v.Spans, v.Data = v.Spans[:0], v.Data[:0]
}

// Resize resets the vector to n rows, none NULL, for the caller to fill by index.
// The rows hold arbitrary values until then.
func (v *Vector) Resize(n int) {
	v.Reset()
	switch v.Type.Layout() {
	case LayoutInt:
		v.Ints = slices.Grow(v.Ints, n)[:n]
	case LayoutFloat:
		v.Floats = slices.Grow(v.Floats, n)[:n]
	default:
		v.Spans = slices.Grow(v.Spans, n)[:n]
	}
}

// Truncate drops the rows from n on. The bytes that they had stay in Data until Reset.
func (v *Vector) Truncate(n int) {
	v.Nulls, v.Ints = v.Nulls[:min(n, len(v.Nulls))], v.Ints[:min(n, len(v.Ints))]
	v.Floats, v.Spans = v.Floats[:min(n, len(v.Floats))], v.Spans[:min(n, len(v.Spans))]
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return len(v.Nulls) != 0 && v.Nulls[row] }

// Bytes returns a row's variable-length value, borrowed from Data.
func (v *Vector) Bytes(row int) []byte {
	s := v.Spans[row]
	return v.Data[s.Start : s.Start+s.Len : s.Start+s.Len]
}

// SetNull makes an existing row NULL.
func (v *Vector) SetNull(row int) {
	v.padNulls()
	v.Nulls[row] = true
	switch v.Type.Layout() {
	case LayoutInt:
		v.Ints[row] = 0
	case LayoutFloat:
		v.Floats[row] = 0
	default:
		v.Spans[row] = Span{}
	}
}

// padNulls gives Nulls one entry per row.
func (v *Vector) padNulls() {
	v.Nulls = append(v.Nulls, make([]bool, v.Len()-len(v.Nulls))...)
}

func (v *Vector) noteValue() {
	if len(v.Nulls) != 0 {
		v.Nulls = append(v.Nulls, false)
	}
}

// AppendInt adds a row to a LayoutInt vector.
func (v *Vector) AppendInt(x int64) {
	v.Ints = append(v.Ints, x)
	v.noteValue()
}

// AppendBool adds a row to a boolean vector.
func (v *Vector) AppendBool(x bool) {
	if x {
		v.AppendInt(1)
	} else {
		v.AppendInt(0)
	}
}

// AppendFloat adds a row to a LayoutFloat vector.
func (v *Vector) AppendFloat(x float64) {
	v.Floats = append(v.Floats, x)
	v.noteValue()
}

// AppendBytes adds a copy of x to a LayoutBytes vector.
func (v *Vector) AppendBytes(x []byte) { v.AppendData(append(v.Data, x...)) }

// AppendString adds a copy of x to a LayoutBytes vector.
func (v *Vector) AppendString(x string) { v.AppendData(append(v.Data, x...)) }

// AppendData adds the row that was built in place: data is v.Data with the value appended.
func (v *Vector) AppendData(data []byte) {
	v.Spans = append(v.Spans, Span{uint32(len(v.Data)), uint32(len(data) - len(v.Data))})
	v.Data = data
	v.noteValue()
}

// AppendNull adds a NULL row.
func (v *Vector) AppendNull() {
	v.padNulls()
	v.Nulls = append(v.Nulls, true)
	switch v.Type.Layout() {
	case LayoutInt:
		v.Ints = append(v.Ints, 0)
	case LayoutFloat:
		v.Floats = append(v.Floats, 0)
	default:
		v.Spans = append(v.Spans, Span{})
	}
}

// AppendRow adds a copy of one row of src, which has the same layout.
func (v *Vector) AppendRow(src *Vector, row int) {
	switch {
	case src.IsNull(row):
		v.AppendNull()
	case len(src.Ints) != 0:
		v.AppendInt(src.Ints[row])
	case len(src.Floats) != 0:
		v.AppendFloat(src.Floats[row])
	default:
		v.AppendBytes(src.Bytes(row))
	}
}

// AppendRange adds a copy of rows [lo, hi) of src.
func (v *Vector) AppendRange(src *Vector, lo, hi int) {
	if len(src.Nulls) != 0 {
		v.padNulls()
		v.Nulls = append(v.Nulls, src.Nulls[lo:hi]...)
	}
	switch {
	case len(src.Ints) != 0:
		v.Ints = append(v.Ints, src.Ints[lo:hi]...)
	case len(src.Floats) != 0:
		v.Floats = append(v.Floats, src.Floats[lo:hi]...)
	default:
		spans, data := v.Spans, v.Data
		for _, s := range src.Spans[lo:hi] {
			spans = append(spans, Span{uint32(len(data)), s.Len})
			data = AppendSpan(data, src.Data, s)
		}
		v.Spans, v.Data = spans, data
	}
	if len(v.Nulls) != 0 {
		v.padNulls()
	}
}

// AppendRows adds a copy of the given rows of src, in that order.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	if len(src.Nulls) != 0 {
		v.padNulls()
		v.Nulls = gather(v.Nulls, src.Nulls, rows)
	}
	switch {
	case len(src.Ints) != 0:
		v.Ints = gather(v.Ints, src.Ints, rows)
	case len(src.Floats) != 0:
		v.Floats = gather(v.Floats, src.Floats, rows)
	default:
		// Spans first and bytes second: two tight loops overlap their cache misses.
		first := len(v.Spans)
		v.Spans = gather(v.Spans, src.Spans, rows)
		added, size := v.Spans[first:], 0
		for _, s := range added {
			size += int(s.Len)
		}
		data := slices.Grow(v.Data, size)
		for i, s := range added {
			added[i].Start = uint32(len(data))
			data = AppendSpan(data, src.Data, s)
		}
		v.Data = data
	}
	if len(v.Nulls) != 0 {
		v.padNulls()
	}
}

// AppendSpan appends one span of src, and may overwrite the spare capacity of dst. A short
// value goes as one fixed move, which has no branch on its length and so overlaps with the next.
func AppendSpan(dst, src []byte, s Span) []byte {
	const short = 16
	end, value := len(dst), src[s.Start:]
	if s.Len > short || len(value) < short || cap(dst)-end < short {
		return append(dst, value[:s.Len]...)
	}
	*(*[short]byte)(dst[end : end+short]) = [short]byte(value)
	return dst[:end+int(s.Len)]
}

func gather[T any](dst, src []T, rows []int32) []T {
	first := len(dst)
	dst = slices.Grow(dst, len(rows))[:first+len(rows)]
	added := dst[first:]
	for i, row := range rows {
		added[i] = src[row]
	}
	return dst
}

// AppendRepeat adds n copies of one row of src. Variable-length bytes are copied once.
func (v *Vector) AppendRepeat(src *Vector, row, n int) {
	if n == 0 {
		return
	}
	v.AppendRow(src, row)
	v.Nulls, v.Ints = repeatLast(v.Nulls, n-1), repeatLast(v.Ints, n-1)
	v.Floats, v.Spans = repeatLast(v.Floats, n-1), repeatLast(v.Spans, n-1)
}

func repeatLast[T any](s []T, n int) []T {
	if len(s) == 0 {
		return s
	}
	last := s[len(s)-1]
	s = slices.Grow(s, n)
	for range n {
		s = append(s, last)
	}
	return s
}

// Slice returns rows [lo, hi), sharing memory with v. The result is read-only: never Reset it.
func (v *Vector) Slice(lo, hi int) Vector {
	part := Vector{Type: v.Type, Data: v.Data}
	if len(v.Nulls) != 0 {
		part.Nulls = v.Nulls[lo:hi]
	}
	switch {
	case len(v.Ints) != 0:
		part.Ints = v.Ints[lo:hi]
	case len(v.Floats) != 0:
		part.Floats = v.Floats[lo:hi]
	default:
		part.Spans = v.Spans[lo:hi]
	}
	return part
}

// Clone returns a copy that shares nothing with v.
func (v *Vector) Clone() *Vector {
	clone := NewVector(v.Type)
	clone.AppendRange(v, 0, v.Len())
	return clone
}
