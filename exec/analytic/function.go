package analytic

import (
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// positional is a window function that is not an aggregate.
type positional struct {
	rows  *Rows
	args  []int
	frame *Frame
	// each appends the values of rows [lo, hi), or fewer.
	each func(lo, hi int) error
	out  types.Vector
}

// New returns the function of the given name. args are the positions of its arguments among the columns.
func New(name string, args []int, frame *Frame, result types.Type) (Function, error) {
	p := &positional{args: args, frame: frame, out: types.Vector{Type: result}}
	switch name {
	case "row_number", "rank", "dense_rank":
		p.each = func(lo, hi int) error { return p.rank(name, lo, hi) }
	case "percent_rank", "cume_dist":
		p.each = func(lo, hi int) error { return p.fraction(name == "cume_dist", lo, hi) }
	case "ntile":
		p.each = p.ntile
	case "lag":
		p.each = func(lo, hi int) error { return p.neighbour(-1, lo, hi) }
	case "lead":
		p.each = func(lo, hi int) error { return p.neighbour(1, lo, hi) }
	case "first_value", "nth_value", "last_value":
		p.each = func(lo, hi int) error { return p.framed(name == "last_value", lo, hi) }
	default:
		return nil, types.Unsupported("window function " + name)
	}
	return p, nil
}

func (p *positional) Load(rows *Rows) { p.rows = rows }

func (p *positional) Fill(lo, hi int) (*types.Vector, error) {
	p.out.Reset()
	return &p.out, p.each(lo, hi)
}

func (p *positional) arg(i int) *types.Vector { return p.rows.Columns[p.args[i]] }

func (p *positional) rank(name string, lo, hi int) error {
	dense, ties := name == "dense_rank", name == "rank"
	for row := lo; row < hi; row++ {
		var before int
		switch {
		case dense:
			before = int(p.rows.groupOf[row]) - p.rows.groups(row).lo
		case ties:
			before = p.rows.peers(row).lo - p.rows.partition(row).lo
		default:
			before = row - p.rows.partition(row).lo
		}
		p.out.AppendInt(int64(before) + 1)
	}
	return nil
}

func (p *positional) fraction(cumulative bool, lo, hi int) error {
	for row := lo; row < hi; row++ {
		peers, partition := p.rows.peers(row), p.rows.partition(row)
		if cumulative {
			p.out.AppendFloat(float64(peers.hi-partition.lo) / float64(partition.len()))
		} else {
			p.out.AppendFloat(float64(peers.lo-partition.lo) / float64(max(1, partition.len()-1)))
		}
	}
	return nil
}

// ntile reads its argument at a partition's first row. The first buckets take one row more than the rest.
func (p *positional) ntile(lo, hi int) error {
	counts := p.arg(0)
	for row := lo; row < hi; row++ {
		partition := p.rows.partition(row)
		if counts.IsNull(partition.lo) {
			p.out.AppendNull()
			continue
		}
		buckets, at, total := counts.Ints[partition.lo], int64(row-partition.lo), int64(partition.len())
		if buckets <= 0 {
			return types.Errorf(types.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
		}
		if size, larger := total/buckets, total%buckets; at < larger*(size+1) {
			p.out.AppendInt(at/(size+1) + 1)
		} else {
			p.out.AppendInt((at-larger)/size + 1)
		}
	}
	return nil
}

// count returns the optional second argument, which is 1 if absent.
func (p *positional) count(row int) (n int64, null bool) {
	if len(p.args) < 2 {
		return 1, false
	}
	return p.arg(1).Ints[row], p.arg(1).IsNull(row)
}

func (p *positional) neighbour(direction int64, lo, hi int) error {
	for row := lo; row < hi && len(p.out.Data) < vec.BatchBytes; row++ {
		n, null := p.count(row)
		partition, other := p.rows.partition(row), int64(row)+direction*n
		switch {
		case !null && other >= int64(partition.lo) && other < int64(partition.hi):
			p.out.AppendRow(p.arg(0), int(other))
		case !null && len(p.args) > 2:
			p.out.AppendRow(p.arg(2), row)
		default:
			p.out.AppendNull()
		}
	}
	return nil
}

func (p *positional) framed(last bool, lo, hi int) error {
	for row := lo; row < hi && len(p.out.Data) < vec.BatchBytes; row++ {
		n, null := p.count(row)
		frame := p.frame.of(p.rows, row)
		switch {
		case !null && n <= 0:
			return types.Errorf(types.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
		case null || n > int64(frame.len()):
			p.out.AppendNull()
		case last:
			p.out.AppendRow(p.arg(0), frame.hi-1)
		default:
			p.out.AppendRow(p.arg(0), frame.lo+int(n)-1)
		}
	}
	return nil
}
