package exec

import (
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

const (
	// parallelScanRows is the smallest timeline whose view is worth scanning on all cores.
	parallelScanRows = 64 * types.BatchRows
	// mostStretchPages keeps a stretch of keys with few rows short enough to share out evenly.
	mostStretchPages = 128
)

// viewScan reads a whole view on all cores, in the order of its keys, as stretches of about one batch.
type viewScan struct {
	*readView
	crew     crew[*keyStretch]
	parallel bool
	// from is the first key of the next stretch, which is to be so many pages long. It is nil after the last.
	from  []byte
	pages int
}

func newViewScan(r *readView) *viewScan {
	s := &viewScan{readView: r}
	s.crew.q, s.crew.claim, s.crew.assign = r.q, r.q.newClaim(), s.assign
	s.crew.newTask = func(watch timeline.Watch) (*keyStretch, error) {
		reader, err := timeline.NewReader(r.view, watch)
		return &keyStretch{readView: readView{view: r.view, reader: reader, most: types.BatchRows}}, err
	}
	return s
}

func (s *viewScan) timeline() storage.TimelineID { return storage.TimelineID(s.view.Source.Timeline) }

func (s *viewScan) Open() error {
	err := s.readView.Open()
	s.parallel, s.from, s.pages = s.parts == 0 && s.q.Snapshot.Rows(s.timeline()) >= parallelScanRows, []byte{}, 1
	return err
}

func (s *viewScan) Next() (*types.Batch, error) {
	if s.parallel && s.most == types.BatchRows {
		return s.crew.next()
	}
	return s.readView.Next()
}

func (s *viewScan) assign(k *keyStretch) (bool, error) {
	if s.from == nil {
		return false, nil
	}
	// A task waits after each batch, so a stretch of several would leave cores idle.
	if k.pages > 0 {
		s.pages = max(1, min(k.pages*types.BatchRows*3/4/max(k.rows, 1), 4*k.pages, mostStretchPages))
	}
	k.from, k.until = s.from, s.q.Snapshot.KeyAfter(s.timeline(), s.from, s.pages)
	k.pages, k.rows, k.asOf, k.bounded, s.from = s.pages, 0, s.asOf, s.bounded, k.until
	k.reader.Open(s.q.Snapshot, s.knownAt, s.Past.Floor)
	return true, nil
}

func (s *viewScan) Close() {
	s.crew.close()
	s.readView.Close()
}

// keyStretch is the task of a viewScan.
type keyStretch struct {
	readView
	// from is nil once the reader is there.
	from        []byte
	pages, rows int
	resultBytes int
}

func (k *keyStretch) run(halt func() error) (*types.Batch, bool, error) {
	if k.from != nil {
		if err := k.reader.From(k.from); err != nil {
			return nil, false, err
		}
		k.wanted.Reset()
		k.wanted.AppendBytes(nil)
		k.from, k.next, k.inPrefix = nil, 1, true
	}
	batch, err := k.nextBatch(halt)
	if k.rows += k.reader.Len(); batch != nil {
		k.resultBytes = 2 * batch.Size()
	}
	return batch, k.inKey || k.inPrefix, err
}

func (k *keyStretch) size() int { return k.resultBytes + k.reader.Size() }

func (k *keyStretch) close() { k.reader.Close() }
