package maintain

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// crowd indexes, by the hash of their EVENT ID, the visible rows of a key and time that has very many.
// Going through them all for each batch would make a load of such rows quadratic.
type crowd []crowdMember

type crowdMember struct {
	hash    uint64
	arrival int64
}

func byHash(a, b crowdMember) int { return cmp.Compare(a.hash, b.hash) }

// crowds holds those of one snapshot.
type crowds struct {
	snapshot *storage.Snapshot
	// byMoment has nil for one that has been met once, which is cheaper to go through than to index.
	byMoment map[string]crowd
	rows     int64
}

// A moment with fewestCrowded rows is indexed. Past mostCrowded rows in all, the earlier indexes are let go.
const fewestCrowded, mostCrowded = 256, 4 << 20

var crowdSeed = maphash.MakeSeed()

func (r *Retries) hashOfID(ids *types.Vector, row int) uint64 {
	r.name = types.AppendKey(r.name[:0], ids, row)
	return maphash.Bytes(crowdSeed, r.name)
}

// crowdAt returns nil if the stored rows of one row's key and time are to be gone through.
func (r *Retries) crowdAt(row int) (crowd, error) {
	at := r.rows.Times[row]
	count, err := r.stored.count(r.rows.Keys.Bytes(row), stretch{at, at, true})
	if count < fewestCrowded || err != nil {
		return nil, err
	}
	all, name := &r.crowds, string(r.momentName(row))
	c, met := all.byMoment[name]
	if c != nil {
		return c, nil
	}
	if met {
		builder := crowdBuilder{r, make(crowd, 0, count)}
		if err := r.visitMoment(row, &builder); err != nil {
			return nil, err
		}
		c, all.rows = builder.members, all.rows+count
		slices.SortFunc(c, byHash)
	}
	if all.byMoment == nil || met && all.rows > mostCrowded {
		all.byMoment, all.rows = map[string]crowd{}, int64(len(c))
	}
	all.byMoment[name] = c
	return c, nil
}

func (r *Retries) visitInCrowd(c crowd, row int) error {
	wanted := crowdMember{hash: r.hashOfID(r.rows.Columns[r.idValue()], row)}
	pieces, err := r.stored.locate(r.rows.Keys.Bytes(row))
	for i, _ := slices.BinarySearchFunc(c, wanted, byHash); i < len(c) && c[i].hash == wanted.hash && err == nil; i++ {
		if r.counts == nil || r.counts(c[i].arrival, r.rows.Arrivals[row]) {
			err = storage.VisitRow(pieces, storage.RowID{Time: r.rows.Times[row], Arrival: c[i].arrival}, (*storedEvents)(r))
		}
	}
	return err
}

// crowdBuilder is the visitor that fills a crowd.
type crowdBuilder struct {
	*Retries
	members crowd
}

func (*crowdBuilder) AddTile([]byte) {}

func (b *crowdBuilder) AddRows(p *storage.Page, lo, hi int) error {
	ids, err := p.Column(b.idValue())
	if err != nil {
		return err
	}
	arrivals, err := p.Arrivals()
	for row := lo; row < hi && err == nil; row++ {
		b.members = append(b.members, crowdMember{b.hashOfID(ids, row), arrivals[row]})
	}
	return err
}
