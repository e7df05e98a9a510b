package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

const (
	jsonFormat     = "json"
	csvFormat      = "csv"
	avroFormat     = "avro"
	protobufFormat = "protobuf"
)

// Layout says where a topic's records have each of a stream's columns. Goroutines may share it.
type Layout struct {
	format   string
	debezium bool
	unit     epochUnit
	registry *registry

	columns []column
	key     int
	// cells gives the column of each CSV value, or catalog.NoColumn.
	cells   []int
	dialect copyformat.Options
}

type column struct {
	name string
	target
	hasDefault bool
	// names are those of its field, and fromRecord fills one that has no field.
	names      []string
	fromRecord fromRecord
}

// NewLayout reads the options that describe records, and leaves its errors in them.
func NewLayout(o *connector.Options, stream *catalog.Relation, original connector.Names, client *sr.Client) *Layout {
	l := &Layout{
		format:   o.Choice("format", jsonFormat, csvFormat, avroFormat, protobufFormat),
		debezium: o.Choice("envelope", "none", "debezium") == "debezium",
		unit:     readEpochUnit(o), key: stream.Key,
	}
	if client != nil {
		l.registry = &registry{client: client, format: l.format}
	} else if l.format == avroFormat || l.format == protobufFormat {
		o.Fail(errOption("format %s needs a schema_registry", l.format))
	}
	paths := readPaths(o, original)
	for i, defined := range stream.Columns {
		c := column{name: defined.Name, target: newTarget(defined.Type), hasDefault: defined.Default != "", names: []string{defined.Name}}
		switch former := original.Former(stream, i); {
		case former == "":
		case paths[former] != "":
			c.names = []string{paths[former]}
		case stream.ColumnNamed(former) == catalog.NoColumn:
			c.names = []string{former, defined.Name}
		}
		o.Fail(c.readMetadata())
		l.columns = append(l.columns, c)
	}
	l.readCSV(o, original, paths)
	return l
}

func errOption(format string, args ...any) *types.Error {
	return types.Errorf(types.InvalidParameterValue, format, args...)
}

// readPaths returns the field of each column that the option fields names.
func readPaths(o *connector.Options, columns connector.Names) map[string]string {
	paths := map[string]string{}
	if !o.Has("fields") {
		return paths
	}
	for pair := range strings.SplitSeq(o.Text("fields", ""), ",") {
		name, path, _ := strings.Cut(pair, "=")
		switch name, path = strings.TrimSpace(name), strings.TrimSpace(path); {
		case path == "" || paths[name] != "" || strings.Count(path, ".") >= types.MaxJSONDepth:
			o.Invalid("fields", "Name each column once, as in 'user_id = user.id, amount = total'.")
		case !slices.ContainsFunc(columns, func(n connector.Name) bool { return n.Name == name }):
			o.Fail(types.Errorf(types.UndefinedColumn, "option \"fields\" names column %q, which the stream does not have", name))
		default:
			paths[name] = path
		}
	}
	return paths
}

func (l *Layout) readCSV(o *connector.Options, original connector.Names, paths map[string]string) {
	header, delimiter := o.Text("csv_fields", ""), o.Text("delimiter", ",")
	if l.format != csvFormat {
		if o.Has("csv_fields") || o.Has("delimiter") {
			o.Fail(errOption("options csv_fields and delimiter are for format csv"))
		}
		return
	}
	if l.debezium || l.registry != nil {
		o.Fail(errOption("format csv has no envelope and no schema_registry"))
	}
	var err error
	l.dialect, err = copyformat.NewOptions(copyformat.From, []copyformat.Option{
		{Name: "format", Value: csvFormat, HasValue: true}, {Name: "delimiter", Value: delimiter, HasValue: true},
	})
	o.Fail(err)
	var names []string
	for name := range strings.SplitSeq(header, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	if header == "" {
		names = nil
		for _, n := range original {
			if name := cmp.Or(paths[n.Name], n.Name); !strings.HasPrefix(name, metadataPrefix) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		l.cells = append(l.cells, slices.IndexFunc(l.columns, func(c column) bool { return slices.Contains(c.names, name) }))
	}
}
