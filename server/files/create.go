package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/server/files/cell"
	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// inference is the columns of all the files, by name.
type inference struct {
	load    *Load
	fields  []types.Field
	guesses []*cell.Guess
	// nameless marks the columns under a blank header, which are kept only if they hold something.
	nameless map[string]bool
}

// create defines the stream from every row of every file, so that no later row can fail to fit.
func (l *Load) create(ctx context.Context, inputs []*input) error {
	all := &inference{load: l, nameless: map[string]bool{}}
	for _, in := range inputs {
		if err := all.read(ctx, in); err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
	}
	key, eventTime := fieldOf(all.fields, l.renamed(l.Key)), fieldOf(all.fields, l.renamed(l.Time))
	if key < 0 || eventTime < 0 {
		flag, columns := "--key "+l.Key, make([]record.Column, len(all.fields))
		if key >= 0 {
			flag = "--time " + l.Time
		}
		for i, field := range all.fields {
			columns[i].Name = field.Name
		}
		return fmt.Errorf("%s names none of the columns found: %s", flag, cmp.Or(listColumns(columns), "there are none"))
	}
	var definitions []string
	for i, field := range all.fields {
		if all.nameless[field.Name] && all.guesses[i].IsEmpty() {
			continue
		}
		name, mark := cmp.Or(sqlName(field.Name), field.Name), ""
		t := all.guesses[i].Type(field.Name, i == key)
		if i == eventTime {
			t, mark = types.TimestampTZ, " EVENT TIME"
		}
		if i == key {
			mark += " KEY"
		}
		if slices.ContainsFunc(all.fields, func(f types.Field) bool { return f.Name != field.Name && sqlName(f.Name) == name }) {
			name = field.Name
		}
		l.fields, definitions = append(l.fields, types.Field{Name: name, Type: t}), append(definitions, sql.QuoteIdent(name)+" "+t.String()+mark)
	}
	l.result.Definition = "CREATE STREAM " + l.relation() + " (\n  " + strings.Join(definitions, ",\n  ") + "\n);"
	return l.exec(ctx, l.result.Definition)
}

func (n *inference) read(ctx context.Context, in *input) error {
	// guesses has one for each of the file's columns, which is nil for one that cannot be read.
	var guesses []*cell.Guess
	var conventions *cell.File
	extend := func(columns []record.Column) {
		for i := len(guesses); i < len(columns); i++ {
			guesses = append(guesses, n.guessFor(columns, i, guesses))
		}
	}
	var firstFault error
	before := n.load.Done.Load()
	layout, err := in.each(ctx, &n.load.Done, func(layout *record.Layout, r *record.Record) bool {
		if extend(layout.Columns); conventions == nil {
			conventions = cell.NewFile(n.load.Cells, layout.Delimiter, nil)
		}
		if r.Fault != nil && firstFault == nil {
			firstFault = fmt.Errorf("%s %d: %w", layout.Unit, r.Place, r.Fault)
		}
		for i := 0; i < len(r.Cells) && r.Fault == nil && !layout.Typed; i++ {
			conventions.Observe(guesses[i], r.Cells[i])
		}
		return !layout.Typed
	})
	if n.load.Done.Store(before + in.Size()); err != nil {
		return err
	}
	if extend(layout.Columns); len(guesses) == 0 {
		return firstFault
	}
	return nil
}

// guessFor joins a file's column to that of an earlier file with a like name, or adds it.
func (n *inference) guessFor(columns []record.Column, i int, taken []*cell.Guess) *cell.Guess {
	if columns[i].Unreadable != nil {
		return nil
	}
	name := n.load.nameOf(columns, i)
	at := fieldOf(n.fields, name)
	if at < 0 || slices.Contains(taken, n.guesses[at]) {
		at, n.fields, n.guesses = len(n.fields), append(n.fields, types.Field{Name: name}), append(n.guesses, new(cell.Guess))
		n.nameless[name] = columns[i].Name == ""
	}
	if t := columns[i].Type; t != types.Unknown {
		n.guesses[at].Declare(t)
	}
	return n.guesses[at]
}
