package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/lookbackdb/lookback/storage/disk"
)

// Txn gathers writes that commit together. After Commit or Rollback it is ready
// for the next transaction, and keeps small buffers for it. One goroutine uses it.
//
// Rows wait in a buffer per timeline. A read or a savepoint seals the buffers into
// resident runs; a full buffer is stored in the background while the next one fills.
type Txn struct {
	store *Store
	// Schema is the one that the transaction's writes and reads follow.
	Schema Schema

	buffers []timelineBuffer
	spare   *buffer
	// runs is the sealed rows, as a snapshot of this transaction alone.
	runs *Snapshot
	// storing is the buffer on its way to disk, if any.
	storing *storing
	// buffered is this transaction's share of Store.buffered.
	buffered    int
	wroteToDisk bool
	// builtTiles says that the transaction is counted in Store.tiling.
	builtTiles bool

	request commitRequest
}

type timelineBuffer struct {
	id TimelineID
	*buffer
}

type storing struct {
	timelineBuffer
	cancel context.CancelFunc
	done   chan struct{}
	run    *run
	err    error
}

var noRuns = new(Snapshot)

// NewTxn returns an empty transaction.
func (s *Store) NewTxn() *Txn {
	return &Txn{store: s, runs: noRuns, request: commitRequest{wake: make(chan struct{}, 1)}}
}

// Add copies rows into a timeline.
func (t *Txn) Add(ctx context.Context, id TimelineID, rows *Rows) error {
	return t.add(ctx, id, rows)
}

// Remove hides rows of a timeline, given copies of them.
func (t *Txn) Remove(ctx context.Context, id TimelineID, rows *Rows) error {
	return t.add(ctx, id.tombstones(), rows)
}

func (t *Txn) add(ctx context.Context, id TimelineID, rows *Rows) error {
	if len(rows.Times) == 0 {
		return nil
	}
	if !t.bufferFor(id).fits(rows) {
		if err := t.seal(ctx); err != nil {
			return err
		}
	}
	t.bufferFor(id).add(rows)
	own, all := t.account()
	if budget := t.store.budget; own < budget.buffer && (all < budget.buffers || own < budget.logged) {
		return nil
	}
	largest := slices.MaxFunc(t.buffers, func(a, b timelineBuffer) int { return cmp.Compare(a.bytes, b.bytes) })
	return t.startStoring(ctx, largest.id)
}

func (t *Txn) bufferFor(id TimelineID) *timelineBuffer {
	i := slices.IndexFunc(t.buffers, func(b timelineBuffer) bool { return b.id == id })
	if i < 0 {
		i, t.buffers = len(t.buffers), append(t.buffers, timelineBuffer{id, new(buffer)})
	}
	return &t.buffers[i]
}

// account returns the bytes in this transaction's buffers, and those that all transactions hold.
func (t *Txn) account() (own, all int) {
	for _, b := range t.buffers {
		own += b.bytes
	}
	held := own + t.runs.residentBytes()
	if t.storing != nil {
		held += t.storing.bytes
	}
	if held != t.buffered {
		all, t.buffered = int(t.store.buffered.Add(int64(held-t.buffered))), held
	}
	return own, all
}

func (t *Txn) startStoring(ctx context.Context, id TimelineID) error {
	if err := t.finishStoring(ctx); err != nil {
		return err
	}
	b, spec := t.bufferFor(id), specOf(t.Schema, id)
	// The work outlives the statement that started it, so only a rollback cancels it.
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	job := &storing{timelineBuffer: *b, cancel: cancel, done: make(chan struct{})}
	t.storing, b.buffer, t.spare = job, cmp.Or(t.spare, new(buffer)), nil
	t.wroteToDisk = true
	go func() {
		defer close(job.done)
		defer recoverInto(&job.err)
		job.sort()
		job.run, job.err = t.store.writeRun(background, job.buffer, uncommitted, spec, t.store.volume.Within(disk.ForData))
	}()
	return nil
}

func (t *Txn) finishStoring(ctx context.Context) error {
	job := t.storing
	if job == nil {
		return nil
	}
	select {
	case <-job.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	job.cancel()
	job.reset()
	t.storing, t.spare = nil, job.buffer
	if job.err != nil {
		return job.err
	}
	return t.addRun(ctx, job.id, job.run)
}

// addRun also merges, so that neither many small statements nor one huge load leave runs without bound.
func (t *Txn) addRun(ctx context.Context, id TimelineID, r *run) error {
	t.runs = t.runs.clone()
	t.runs.replace(id, nil, r)
	policy := residentPolicy
	if r.stored() {
		policy = loadPolicy
	}
	if inputs := policy.pick(t.runs.runs(id), func(other *run) bool { return other.stored() == r.stored() }); inputs != nil {
		return t.merge(ctx, id, inputs, r.stored())
	}
	return nil
}

func (t *Txn) merge(ctx context.Context, id TimelineID, inputs []*run, stored bool) error {
	// Rows below a floor that has just risen may yet be read, to carry their share.
	spec := *specOf(t.Schema, id)
	spec.DropsOld = false
	var room *disk.Allowance
	if stored {
		room, t.wroteToDisk = t.store.volume.Within(disk.ForData), true
	}
	merged, err := t.store.mergeRuns(ctx, inputs, nil, &spec, room)
	if err == nil {
		t.runs = t.runs.clone()
		t.runs.replace(id, inputs, merged)
	}
	if stored {
		t.store.retired()
	}
	return err
}

// seal turns every buffer into a run, and leaves no more resident than the log takes.
func (t *Txn) seal(ctx context.Context) error {
	own, _ := t.account()
	for _, b := range t.buffers {
		var err error
		switch {
		case b.len() == 0:
		case own > t.store.budget.logged && b.bytes > t.store.budget.logged/len(t.buffers):
			err = t.startStoring(ctx, b.id)
		default:
			err = t.sealResident(ctx, b)
		}
		if err != nil {
			return err
		}
	}
	if err := t.finishStoring(ctx); err != nil || t.runs.residentBytes() <= 2*t.store.budget.logged {
		return err
	}
	for _, line := range t.runs.timelines {
		if resident := choose(line.runs, func(r *run) bool { return !r.stored() }); resident != nil {
			if err := t.merge(ctx, line.id, resident, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Txn) sealResident(ctx context.Context, b timelineBuffer) error {
	b.sort()
	r, err := t.store.writeRun(ctx, b.buffer, uncommitted, specOf(t.Schema, b.id), nil)
	if b.reset(); err != nil {
		return err
	}
	return t.addRun(ctx, b.id, r)
}

// Empty reports whether nothing has been written.
func (t *Txn) Empty() bool {
	return len(t.runs.timelines) == 0 && t.storing == nil &&
		!slices.ContainsFunc(t.buffers, func(b timelineBuffer) bool { return b.len() > 0 })
}

// Over returns a snapshot with the transaction's writes so far added.
func (t *Txn) Over(ctx context.Context, committed *Snapshot) (*Snapshot, error) {
	if t.Empty() && t.Schema == committed.Schema {
		return committed, nil
	}
	if err := t.seal(ctx); err != nil {
		return nil, err
	}
	both := committed.clone()
	both.Schema, both.changes = t.Schema, nil
	for _, line := range t.runs.timelines {
		both.replace(line.id, nil, line.runs...)
	}
	return both, nil
}

// Savepoint is the writes of a transaction up to some moment.
type Savepoint struct{ runs *Snapshot }

// Savepoint marks the writes so far.
func (t *Txn) Savepoint(ctx context.Context) (Savepoint, error) {
	err := t.seal(ctx)
	return Savepoint{t.runs}, err
}

// Since returns the writes after a savepoint, perhaps with some from before it.
// The zero Savepoint stands for the start of the transaction.
func (t *Txn) Since(ctx context.Context, point Savepoint) (*Snapshot, error) {
	if err := t.seal(ctx); err != nil {
		return nil, err
	}
	later := t.runs.clone()
	if later.Schema = t.Schema; point.runs != nil {
		for _, line := range point.runs.timelines {
			later.replace(line.id, line.runs)
		}
	}
	return later, nil
}

// RollbackTo discards the writes since a savepoint.
func (t *Txn) RollbackTo(point Savepoint) {
	if job := t.storing; job != nil {
		job.cancel()
		<-job.done
	}
	if t.wroteToDisk {
		t.retireBeyond(point)
		defer t.store.retired()
		t.wroteToDisk = len(point.runs.timelines) > 0
	}
	const keptRows, keptBytes, keptBuffers = 8 * pageRows, 1 << 20, 64
	if len(t.buffers) > keptBuffers {
		t.buffers = nil
	}
	t.buffers = slices.DeleteFunc(t.buffers, func(b timelineBuffer) bool {
		b.reset()
		return cap(b.keyNumbers) > keptRows || b.capacity() > keptBytes
	})
	t.runs, t.storing, t.spare = point.runs, nil, nil
	t.account()
}

// retireBeyond marks the stored runs that a rollback discards, since a cursor may hold them for a while yet.
func (t *Txn) retireBeyond(point Savepoint) {
	for _, line := range t.runs.timelines {
		for _, r := range line.runs {
			if r.stored() && r.commit == Uncommitted && !slices.Contains(point.runs.runs(line.id), r) {
				r.pack.Retire()
			}
		}
	}
}

// Rollback discards every write.
func (t *Txn) Rollback() {
	t.RollbackTo(Savepoint{noRuns})
	if t.Schema = nil; t.builtTiles {
		t.builtTiles = false
		t.store.tiling.Add(-1)
	}
}
