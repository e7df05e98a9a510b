package exec

import "github.com/lookbackdb/lookback/exec/vec"

// stretch is consecutive rows of one group, from where the stretch before ends.
type stretch struct{ group, end int32 }

// clusterer brings the rows of each group in a batch together, so that a state is called once for all of them.
type clusterer struct {
	// place holds, during a call, one more than the position of each group's stretch, and otherwise 0.
	place     []int32
	stretches []stretch
	rows      []int32
}

// arrange returns rows in an order that keeps each group's together, and whether that moved any.
// ids gives the group, below groups, of each row of the batch. If it is nil there is only one.
func (c *clusterer) arrange(rows, ids []int32, groups int) (arranged []int32, stretches []stretch, moved bool) {
	if ids == nil {
		c.stretches = append(c.stretches[:0], stretch{end: int32(len(rows))})
		return rows, c.stretches, false
	}
	if more := groups - len(c.place); more > 0 {
		c.place = append(vec.Room(c.place, more), make([]int32, more)...)
	}
	place, stretches := c.place, c.stretches[:0]
	for _, row := range rows {
		group := ids[row]
		at := place[group]
		if at == 0 {
			stretches = append(stretches, stretch{group: group})
			at = int32(len(stretches))
			place[group] = at
		}
		stretches[at-1].end++
	}
	var total int32
	for i, s := range stretches {
		stretches[i].end, total = total, total+s.end
	}
	c.rows = vec.Sized(c.rows, len(rows))
	var displaced int32
	for i, row := range rows {
		s := &stretches[place[ids[row]]-1]
		c.rows[s.end] = row
		displaced |= s.end ^ int32(i)
		s.end++
	}
	for _, s := range stretches {
		place[s.group] = 0
	}
	c.stretches = stretches
	return c.rows, stretches, displaced != 0
}
