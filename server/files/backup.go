package files

import (
	"cmp"
	"context"
	"io"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/lookbackdb/lookback/server/files/output"
	"github.com/lookbackdb/lookback/storage/archive"
)

// Backup writes a backup of a server to a path, or to standard output for "-", and returns its size.
// It is verified as it arrives. If anything fails, the path is as it was.
func Backup(ctx context.Context, config *pgconn.Config, path string) (size int64, err error) {
	conn, err := connect(ctx, config, func(*pgconn.Notice) {})
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	destination, err := output.CreatePrivate(path)
	if err != nil {
		return 0, err
	}
	rows := &rowBytes{rows: conn.ExecParams(ctx, "BACKUP", nil, nil, nil, []int16{pgtype.BinaryFormatCode})}
	if err := archive.Verify("the backup that the server sent", io.TeeReader(rows, destination)); err != nil {
		destination.Abandon()
		return 0, explain(err)
	}
	return rows.size, destination.Commit()
}

// VerifyBackup reads a backup and checks its checksums. The name is for messages.
func VerifyBackup(name string, backup io.Reader) error { return archive.Verify(name, backup) }

// rowBytes joins the values of a result that has one column.
type rowBytes struct {
	rows *pgconn.ResultReader
	rest []byte
	size int64
}

func (r *rowBytes) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if !r.rows.NextRow() || len(r.rows.Values()) != 1 {
			_, err := r.rows.Close()
			return 0, cmp.Or(err, io.EOF)
		}
		r.rest = r.rows.Values()[0]
	}
	n := copy(p, r.rest)
	r.rest, r.size = r.rest[n:], r.size+int64(n)
	return n, nil
}
