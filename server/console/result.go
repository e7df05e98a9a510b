package console

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

// These bound what a browser is sent: rows for each statement, bytes for each value, and bytes for a whole script.
const (
	mostRows        = 1000
	mostValueBytes  = 256 << 10
	mostScriptBytes = 32 << 20
)

// result is one statement's. Values stay in the server's text, so a number keeps every digit. NULL is nil.
type result struct {
	Columns []column    `json:"columns,omitzero"`
	Rows    [][]*string `json:"rows"`
	// More says that rows were left out.
	More bool   `json:"more,omitzero"`
	Tag  string `json:"tag"`
	// room is the bytes that the script may still send.
	room *int
}

type column struct {
	Name string `json:"name"`
	OID  uint32 `json:"oid"`
}

func (r *result) describe(fields []pgproto3.FieldDescription) {
	r.Columns = make([]column, len(fields))
	for i, field := range fields {
		r.Columns[i] = column{Name: string(field.Name), OID: field.DataTypeOID}
	}
}

func (r *result) add(values [][]byte) {
	if len(r.Rows) == mostRows || *r.room <= 0 {
		r.More = true
		return
	}
	row := make([]*string, len(values))
	for i, value := range values {
		if value != nil {
			row[i] = new(shorten(value))
		}
		*r.room -= len("null,") + min(len(value), mostValueBytes)
	}
	r.Rows = append(r.Rows, row)
}

// addCopied shows a line of COPY TO STDOUT as a row.
func (r *result) addCopied(line []byte) {
	r.Columns = []column{{Name: "COPY", OID: pgtype.TextOID}}
	r.add([][]byte{bytes.TrimSuffix(line, []byte("\n"))})
}

func shorten(value []byte) string {
	if len(value) <= mostValueBytes {
		return string(value)
	}
	return fmt.Sprintf("%s… (cut from %d bytes)", strings.ToValidUTF8(string(value[:mostValueBytes]), ""), len(value))
}
