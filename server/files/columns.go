package files

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql/types"
)

// sqlName spells a column's name in lower case, with an underscore between its words.
func sqlName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	return strings.Join(words, "_")
}

// fold gives one spelling to "User ID", "userId" and "user_id".
func fold(name string) string { return strings.ReplaceAll(sqlName(name), "_", "") }

func (l *Load) renamed(name string) string {
	if to, found := l.Rename[name]; found {
		return to
	}
	for from, to := range l.Rename {
		if fold(from) == fold(name) && fold(from) != "" {
			return to
		}
	}
	return name
}

// nameOf returns the stream's name for a column of a file. One under a blank header is known by its place.
func (l *Load) nameOf(columns []record.Column, i int) string {
	if columns[i].Name == "" {
		return l.renamed(fmt.Sprintf("column%d", i+1))
	}
	return l.renamed(columns[i].Name)
}

// fieldOf returns the field that a name matches most closely, or -1.
func fieldOf(fields []types.Field, name string) int {
	for _, spell := range []func(string) string{strings.TrimSpace, sqlName, fold} {
		spelled := spell(name)
		if i := slices.IndexFunc(fields, func(f types.Field) bool { return spell(f.Name) == spelled }); i >= 0 && spelled != "" {
			return i
		}
	}
	return -1
}

// mapping says where the columns of one file go.
type mapping struct {
	load *Load
	// fields are the stream's columns that the file has, and sources the file's column for each, or -1 until that is met.
	fields  []types.Field
	sources []int
	// nameless lists the columns under a blank header that go nowhere, and so must be blank.
	nameless []int
	// known counts the file's columns that have been placed.
	known int
}

func newMapping(l *Load, fields []types.Field) *mapping {
	return &mapping{load: l, fields: fields, sources: slices.Repeat([]int{-1}, len(fields))}
}

// mapColumns finds which of the stream's columns a file has. A JSON file is read until it has shown them all.
func (l *Load) mapColumns(ctx context.Context, in *input, layout *record.Layout) (_ *mapping, err error) {
	all := newMapping(l, l.fields)
	sound := !layout.Grows
	if layout.Grows {
		layout, err = in.each(ctx, nil, func(so *record.Layout, r *record.Record) bool {
			sound = sound || r.Fault == nil
			all.place(so.Columns)
			return slices.Contains(all.sources, -1)
		})
		if err != nil {
			return nil, err
		}
	}
	m := &mapping{load: l}
	var missing []string
	all.place(layout.Columns)
	for i, field := range l.fields {
		// With no sound record there are no keys to go by, and no row will be stored.
		if all.sources[i] >= 0 || !sound {
			m.fields, m.sources = append(m.fields, field), append(m.sources, -1)
		} else if !strings.HasPrefix(field.Name, "_kafka_") {
			missing = append(missing, field.Name)
		}
	}
	if len(m.fields) == 0 || len(missing) > 0 && !l.AllowMissing {
		return nil, fmt.Errorf("the file lacks these columns of %s: %s\nIts own are: %s\n"+
			"Match one with --rename THEIRS=OURS, name them with --header if the file has no header, or pass --allow-missing to store defaults",
			l.relation(), strings.Join(missing, ", "), listColumns(layout.Columns))
	}
	return m, nil
}

func listColumns(columns []record.Column) string {
	const most = 50
	var names []string
	for _, column := range columns[:min(len(columns), most)] {
		names = append(names, excerpt([]byte(column.Name)))
	}
	if len(columns) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}

// place takes in the columns that are new since the last call, and returns those that have no place of their own.
func (m *mapping) place(columns []record.Column) (unplaced []int) {
	for ; m.known < len(columns); m.known++ {
		switch i := fieldOf(m.fields, m.load.nameOf(columns, m.known)); {
		case i >= 0 && m.sources[i] < 0:
			m.sources[i] = m.known
		case i < 0 && m.load.IgnoreUnknown:
		case i < 0 && columns[m.known].Name == "":
			m.nameless = append(m.nameless, m.known)
		default:
			unplaced = append(unplaced, m.known)
		}
	}
	return unplaced
}

// extend is place for the reader whose rows are stored.
func (m *mapping) extend(columns []record.Column) error {
	var unknown []record.Column
	for _, source := range m.place(columns) {
		if i := fieldOf(m.fields, m.load.nameOf(columns, source)); i >= 0 {
			return fmt.Errorf("both %q and %q match column %s: send one elsewhere with --rename THEIRS=OURS",
				columns[m.sources[i]].Name, columns[source].Name, m.fields[i].Name)
		}
		unknown = append(unknown, columns[source])
	}
	if len(unknown) > 0 {
		return fmt.Errorf("%s has no column for %s: match one with --rename THEIRS=OURS, or pass --ignore-unknown", m.load.relation(), listColumns(unknown))
	}
	for _, source := range m.sources {
		if source >= 0 && columns[source].Unreadable != nil {
			return fmt.Errorf("column %s: %w", columns[source].Name, columns[source].Unreadable)
		}
	}
	return nil
}

func (m *mapping) checkNameless(r *record.Record) error {
	for _, source := range m.nameless {
		if cell := r.Cells[source]; cell.Kind == record.Typed || len(bytes.TrimSpace(cell.Text)) > 0 {
			return fmt.Errorf("column %d has no name, and holds %s: pass --ignore-unknown, or --rename column%[1]d=NAME", source+1, excerpt(cell.Text))
		}
	}
	return nil
}

// excerpt quotes the start of a value.
func excerpt(text []byte) string {
	const most = 80
	if len(text) > most {
		return fmt.Sprintf("%.*q...", most, text)
	}
	return fmt.Sprintf("%q", text)
}
