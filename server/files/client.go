// Package files is the client side of `lookback load`, `export` and `apply`. It talks to a server as any client does.
//
// Files are read and their values typed here, where file, line and column are known, and go over the wire
// in COPY's binary format. So COPY itself stays as strict as PostgreSQL's, and the server only has to store.
package files

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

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
	return fieldsOf(description.Fields)
}

// columnsOf returns the columns of a relation on which the role has any privilege.
func columnsOf(ctx context.Context, conn *pgconn.PgConn, relation string) ([]types.Field, error) {
	const query = "SELECT attname, atttypid, atttypmod FROM pg_catalog.pg_attribute WHERE attrelid = $1::text::regclass ORDER BY attnum"
	result := conn.ExecParams(ctx, query, [][]byte{[]byte(relation)}, nil, nil, []int16{pgtype.BinaryFormatCode}).Read()
	if result.Err != nil {
		return nil, result.Err
	}
	columns := make([]pgconn.FieldDescription, len(result.Rows))
	for i, row := range result.Rows {
		columns[i] = pgconn.FieldDescription{Name: string(row[0]), DataTypeOID: binary.BigEndian.Uint32(row[1]), TypeModifier: int32(binary.BigEndian.Uint32(row[2]))}
	}
	return fieldsOf(columns)
}

func fieldsOf(columns []pgconn.FieldDescription) ([]types.Field, error) {
	fields := make([]types.Field, len(columns))
	for i, field := range columns {
		t, known := types.TypeByOID(field.DataTypeOID)
		if !known {
			return nil, fmt.Errorf("column %s has a type that is not known, of OID %d: cast it to text", field.Name, field.DataTypeOID)
		} else if t.Elem().IsReference() {
			// Its binary form is the OID alone, without the name.
			return nil, fmt.Errorf("column %s has type %s: cast it to text or to oid", field.Name, t)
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
