package storage

import (
	"context"
	"path/filepath"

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
	logged map[TimelineID]*buffer
	bytes  int
	rows   Rows
}

func (s *Store) recover(loadSchema func([]byte) (Schema, error)) error {
	listed, err := s.readManifest()
	if err != nil {
		return err
	}
	r := replay{recordHeader: s.manifest.recordHeader, schema: s.manifest.schema, stored: listed, logged: map[TimelineID]*buffer{}}
	if s.log, err = commitlog.Open(s.logDir(), s.manifest.segment, r.apply); err != nil {
		return err
	}
	if s.blobs, err = blob.Open(filepath.Join(s.dir, "pages"), s.logger, s.mergeWork.raise); err != nil {
		return err
	}
	snapshot := &Snapshot{Commit: r.commit}
	if snapshot.Schema, err = loadSchema(r.schema); err != nil {
		return err
	}
	for i, reference := range r.stored {
		// The pages of a dropped timeline may be gone already.
		if !snapshot.Schema.Has(reference.timeline.owner()) {
			continue
		}
		bundle, err := s.blobs.Claim(reference.bundle, reference.size)
		if err != nil {
			return err
		}
		stored, err := openRun(bundle, reference.commit, &s.cache)
		if err != nil {
			return err
		}
		if stored.checkpointed = i < len(listed); stored.checkpointed {
			s.manifest.runs = append(s.manifest.runs, stored)
		}
		snapshot.replace(reference.timeline, nil, stored)
	}
	for id, rows := range r.logged {
		if snapshot.Schema.Has(id.owner()) {
			rows.sort()
			resident, err := s.writeRun(context.Background(), rows, r.commit, tileSets(snapshot.Schema, id), nil)
			if err != nil {
				return err
			}
			snapshot.replace(id, nil, resident)
		}
	}
	s.counter.Store(r.counter)
	s.loggedBytes, s.wantsCheckpoint = r.bytes, r.bytes > 0
	s.clock.endCommit(snapshot, r.floor)
	return nil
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
	for i := range p.columns {
		if _, err := p.column(i); err != nil {
			return err
		}
	}
	r.rows.setPage(p, allColumns(len(p.columns)))
	history := visibility{commits: p.columns[commitColumn].vector.Ints, runCommit: r.commit}
	r.rows.Commits = r.rows.Commits[:0]
	for row := range p.Len() {
		r.rows.Commits = append(r.rows.Commits, history.commit(row))
	}
	if r.logged[id] == nil {
		r.logged[id] = new(buffer)
	}
	r.logged[id].add(&r.rows)
	return nil
}
