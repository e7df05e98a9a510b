package storage

import (
	"context"

	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/commitlog"
	"github.com/lookbackdb/lookback/storage/disk"
)

// replay is what the log adds to the manifest.
type replay struct {
	recordHeader
	schema []byte
	stored []runReference
	// logged gathers each timeline's logged rows, to be sorted once.
	logged     map[TimelineID][]*loggedRows
	bytes      int
	loggedRows int64
	rows       Rows
}

type loggedRows struct {
	buffer
	firstCommit int64
}

func (s *Store) recover(loadSchema func([]byte) (Schema, error)) error {
	s.clock.current = noRuns
	listed, err := s.readManifest()
	if err == nil && s.manifest.segment == 0 {
		err = s.createLog()
	}
	if err != nil {
		return err
	}
	r := replay{recordHeader: s.manifest.recordHeader, schema: s.manifest.schema, stored: listed, logged: map[TimelineID][]*loggedRows{}}
	if s.log, err = commitlog.Open(s.volume, s.logDir(), s.manifest.segment, r.apply); err != nil {
		return err
	}
	snapshot := &Snapshot{Commit: r.commit, changes: &s.changes}
	if snapshot.Schema, err = loadSchema(r.schema); err != nil {
		return err
	}
	if s.blobs, err = blob.Open(s.volume, pagesDir(s.dir), s.reclaimWork.raise); err != nil {
		return err
	}
	for i, reference := range r.stored {
		// The pages of a dropped timeline may be gone already.
		spec := snapshot.Schema.Timeline(reference.timeline.owner())
		if spec == nil {
			continue
		}
		stored := &run{commit: reference.commit, cache: &s.cache, owner: owner{s, spec.ID, spec.Owner}}
		if err := stored.open(s.blobs, reference.pack); err != nil {
			return err
		}
		if stored.checkpointed = i < len(listed); stored.checkpointed {
			s.manifest.runs = append(s.manifest.runs, stored)
		}
		snapshot.replace(reference.timeline, nil, stored)
	}
	for id, buffers := range r.logged {
		// The checkpoint that follows builds tiles, and a bug in that must not keep the store from opening.
		spec := *snapshot.spec(id)
		spec.TileSets = nil
		for _, rows := range buffers {
			rows.sort()
			resident, err := s.writeRun(context.Background(), rows, commitRange{rows.firstCommit, r.commit}, &spec, nil)
			if err != nil {
				return err
			}
			snapshot.replace(id, nil, resident)
		}
	}
	// This also syncs the folder, so that the manifest that was read is durable before any run that it omits is deleted.
	if err := s.volume.Change("make the folder for pages", pagesDir(s.dir), func() error { return disk.MakeDir(pagesDir(s.dir)) }); err != nil {
		return err
	}
	snapshot.dropUnused()
	s.counter.Store(r.counter)
	s.loggedBytes, s.wantsCheckpoint = r.bytes, r.bytes > 0
	leased, err := s.lease.open(s.dir)
	s.clock.endCommit(snapshot, max(r.floor, leased))
	return err
}

func (r *replay) apply(record []byte) error {
	reader := codec.NewReader(record)
	floor := r.floor
	r.recordHeader = readRecordHeader(&reader)
	r.floor, r.bytes = max(r.floor, floor), r.bytes+len(record)
	for reader.More() {
		switch reader.Byte() {
		case schemaEntry:
			r.schema = reader.Bytes()
		case runEntry:
			r.stored = append(r.stored, readRunReference(&reader, r.commit))
		case pageEntry:
			if err := r.addPage(TimelineID(reader.Uint()), reader.Bytes()); err != nil {
				return err
			}
		default:
			reader.Fail()
		}
	}
	if err := reader.Err(); err != nil {
		return disk.Corrupt("could not read commit %d in the log: %v", r.commit, err)
	}
	return nil
}

func (r *replay) addPage(id TimelineID, encoded []byte) error {
	p, err := decodePage(encoded)
	if err != nil {
		return err
	}
	if err := p.decodeAll(); err != nil {
		return err
	}
	if err := r.rows.setChunk(p.whole(new(Chunk)), AllColumns(len(p.columns)-systemColumns)); err != nil {
		return err
	}
	history := visibility{commits: p.columns[commitColumn].vector.Ints, runCommit: r.commit}
	r.rows.Commits = r.rows.Commits[:0]
	for row := range p.Len() {
		r.rows.Commits = append(r.rows.Commits, history.commit(row))
	}
	r.loggedRows += int64(p.Len())
	buffers := r.logged[id]
	if len(buffers) == 0 || !buffers[len(buffers)-1].fits(&r.rows) {
		buffers = append(buffers, &loggedRows{firstCommit: r.commit})
		r.logged[id] = buffers
	}
	buffers[len(buffers)-1].add(&r.rows)
	return nil
}
