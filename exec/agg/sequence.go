package agg

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/lookbackdb/lookback/sql/types"
)

// moment is a row's place in the order of events.
type moment struct{ time, arrival int64 }

func (r *Rows) moment(row int) moment { return moment{r.Times[row], r.Arrivals[row]} }

func (m moment) compare(n moment) int {
	if m.time != n.time {
		return cmp.Compare(m.time, n.time)
	}
	return cmp.Compare(m.arrival, n.arrival)
}

// from returns a moment that sorts first when m is nearest the given end.
func (m moment) from(end direction) moment {
	return moment{m.time ^ ^int64(end), m.arrival ^ ^int64(end)}
}

// sequenceFunc builds an aggregate of the limit rows nearest one end of time, starting from that end.
// result is given their arguments, and is not called for no rows.
func sequenceFunc(c *call, end direction, limit int, result func(args []*types.Vector, out *types.Vector) error) Func {
	batch := types.NewBatch(c.Args...)
	// A result that holds all of its first argument is known to be too long before it is built. A jsonb may drop some.
	holdsAll := c.Result.Kind != types.KindJSONB
	return Func{
		StateKey: c.key("rows_"+end.String(), int64(limit)),
		NewState: func() State { return &sequenceState{end: end, limit: limit} },
		Finish: func(state State, _ int64, out *types.Vector) error {
			s := state.(*sequenceState)
			if s.settle(); len(s.kept) == 0 {
				return appendNull(out)
			}
			batch.Reset()
			for _, row := range s.kept {
				if holdsAll && len(batch.Columns[0].Data) > types.MaxValueBytes {
					return types.CheckSize(out, len(batch.Columns[0].Data))
				}
				values := s.data[row.start:row.end]
				for _, column := range batch.Columns {
					if err := types.CheckSize(column, 0); err != nil {
						return err
					}
					values = readValue(column, values)
				}
			}
			return result(batch.Columns, out)
		},
	}
}

// sequenceState keeps whole rows. It is encoded as the count of rows seen and then, for each row
// kept, varints of its time and arrival less those of the row before, a length and its values.
type sequenceState struct {
	end   direction
	limit int
	seen  int64
	// kept[:sorted] is in order.
	kept   []keptRow
	sorted int
	// data holds the values of the rows, and garbage bytes of rows that are gone.
	data, spare []byte
	garbage     int
}

type keptRow struct {
	at         moment
	start, end int
}

func (s *sequenceState) Reset() {
	s.seen, s.kept, s.sorted, s.data, s.garbage = 0, s.kept[:0], 0, s.data[:0], 0
}

// Add starts from the wanted end, so that of rows in time order only the first few are copied.
func (s *sequenceState) Add(rows *Rows, lo, hi int) {
	s.seen += int64(hi - lo)
	for i := range hi - lo {
		row := lo + i
		if s.end == greatest {
			row = hi - 1 - i
		}
		if at := rows.moment(row).from(s.end); s.wants(at) {
			start := len(s.data)
			for _, v := range rows.Args {
				s.data = appendValue(s.data, v, row)
			}
			s.keep(at, start)
		}
	}
}

func (s *sequenceState) wants(at moment) bool {
	return s.sorted < s.limit || at.compare(s.kept[s.limit-1].at) < 0
}

// keep adds the row whose values are data[start:].
func (s *sequenceState) keep(at moment, start int) {
	if s.sorted == len(s.kept) && (s.sorted == 0 || s.kept[s.sorted-1].at.compare(at) < 0) {
		s.sorted++
	}
	s.kept = append(s.kept, keptRow{at, start, len(s.data)})
	if len(s.kept)/2 >= s.limit {
		s.settle()
	}
}

// settle sorts the rows and drops those past the limit.
func (s *sequenceState) settle() {
	if s.sorted < len(s.kept) {
		slices.SortFunc(s.kept, func(a, b keptRow) int { return a.at.compare(b.at) })
	}
	s.sorted = min(len(s.kept), s.limit)
	for _, row := range s.kept[s.sorted:] {
		s.garbage += row.end - row.start
	}
	s.kept = s.kept[:s.sorted]
	if s.garbage > len(s.data)/2 {
		live := s.spare[:0]
		for i, row := range s.kept {
			live = append(live, s.data[row.start:row.end]...)
			s.kept[i].start, s.kept[i].end = len(live)-(row.end-row.start), len(live)
		}
		s.data, s.spare, s.garbage = live, s.data, 0
	}
}

// Remove fails if a kept row leaves whose place a dropped row should take.
func (s *sequenceState) Remove(rows *Rows, lo, hi int) bool {
	s.settle()
	gone := 0
	for row := lo; row < hi; row++ {
		i, found := slices.BinarySearchFunc(s.kept, rows.moment(row).from(s.end),
			func(kept keptRow, at moment) int { return kept.at.compare(at) })
		if found {
			s.garbage += s.kept[i].end - s.kept[i].start
			s.kept[i].end = s.kept[i].start
			gone++
		}
	}
	if gone != 0 {
		s.kept = slices.DeleteFunc(s.kept, func(row keptRow) bool { return row.start == row.end })
	}
	s.seen -= int64(hi - lo)
	s.sorted = len(s.kept)
	return gone == 0 || s.seen == int64(len(s.kept))
}

func (s *sequenceState) Merge(encoded []byte) {
	seen, rest := readCount(encoded)
	s.seen += seen
	for at := (moment{}); len(rest) != 0; {
		var step moment
		var values []byte
		step.time, rest = readSigned(rest)
		step.arrival, rest = readSigned(rest)
		if at = (moment{at.time + step.time, at.arrival + step.arrival}); !s.wants(at) {
			return
		}
		values, rest = readSized(rest)
		s.data = append(s.data, values...)
		s.keep(at, len(s.data)-len(values))
	}
}

func (s *sequenceState) Encode(dst []byte) []byte {
	s.settle()
	dst = appendCount(dst, s.seen)
	var before moment
	for _, row := range s.kept {
		dst = appendSigned(appendSigned(dst, row.at.time-before.time), row.at.arrival-before.arrival)
		dst, before = appendSized(dst, s.data[row.start:row.end]), row.at
	}
	return dst
}

func (s *sequenceState) Size() int {
	return int(unsafe.Sizeof(*s)) + cap(s.kept)*int(unsafe.Sizeof(keptRow{})) + cap(s.data) + cap(s.spare)
}
