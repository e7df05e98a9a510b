package engine

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

var backupFields = []types.Field{{Name: "backup", Type: types.Bytea}}

// backup runs BACKUP, whose rows, one after another, are a backup file of the latest commit.
func (s *session) backup() (pgwire.Result, error) {
	if err := s.checkNoBlock("BACKUP"); err != nil {
		return nil, err
	}
	snapshot, now := s.engine.store.Read()
	// As a restart would read it, the schema has no temporary tables.
	lasting, err := loadSchema(snapshot.Schema.Encoded())
	if err != nil {
		return nil, err
	}
	result := &backupResult{rows: types.NewBatch(types.Bytea)}
	result.next, result.stop = iter.Pull2(s.engine.store.Backup(snapshot.Under(lasting), now))
	return result, nil
}

type backupResult struct {
	next func() ([]byte, error, bool)
	stop func()
	rows *types.Batch
}

func (*backupResult) Fields() []types.Field                { return backupFields }
func (*backupResult) AppendTag(dst []byte, _ int64) []byte { return append(dst, "BACKUP"...) }
func (r *backupResult) Close()                             { r.stop() }

func (r *backupResult) Next(ctx context.Context) (*types.Batch, error) {
	// A page can be larger than a value may be.
	const rowBytes = 4 << 20
	piece, err, more := r.next()
	if !more || err != nil {
		return nil, err
	}
	column := r.rows.Columns[0]
	column.Reset()
	for row := range slices.Chunk(piece, rowBytes) {
		column.AppendBytes(row)
	}
	r.rows.Len = column.Len()
	return r.rows, ctx.Err()
}

// Check verifies the store in a folder, as [storage.Check] does.
func Check(ctx context.Context, dir string) (*storage.Findings, error) {
	return storage.Check(ctx, dir, loadSchema)
}

// Restore makes a store from a backup, as [storage.Restore] does.
func Restore(ctx context.Context, dir, name string, backup io.Reader) (*storage.Findings, error) {
	return storage.Restore(ctx, dir, name, backup, loadSchema)
}
