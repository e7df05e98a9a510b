// Package files is the client side of `lookback load` and `lookback export`. It talks to a server as any client does.
//
// Files are read and their values typed here, where file, line and column are known, and go over the wire
// in COPY's binary format. So COPY itself stays as strict as PostgreSQL's, and the server only has to store.
package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/sql/types"
)

func connect(ctx context.Context, config *pgconn.Config, notify func(*pgconn.Notice)) (*pgconn.PgConn, error) {
	config = config.Copy()
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { notify(notice) }
	return pgconn.ConnectConfig(ctx, config)
}

// describe returns the columns of a query's result.
func describe(ctx context.Context, conn *pgconn.PgConn, query string) ([]types.Field, error) {
	description, err := conn.Prepare(ctx, "", query, nil)
	if err != nil {
		return nil, err
	}
	fields := make([]types.Field, len(description.Fields))
	for i, field := range description.Fields {
		t, known := types.TypeByOID(field.DataTypeOID)
		if !known {
			return nil, fmt.Errorf("column %s has a type that is not known, of OID %d: cast it to text", field.Name, field.DataTypeOID)
		}
		t.Mod = field.TypeModifier + 1
		fields[i] = types.Field{Name: field.Name, Type: t}
	}
	return fields, nil
}

func failedWith(err error, code types.Code) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == string(code)
}

// explain spells a server's error with its detail and hint.
func explain(err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	lines := []string{failure.Message}
	for _, line := range []string{failure.Detail, failure.Hint} {
		if line != "" {
			lines = append(lines, line)
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
