package copyformat

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/types"
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// job makes options that are nearly always valid.
func (g generator) job(format string, direction copyformat.Direction) job {
	j := job{width: 1 + g.IntN(3), options: []copyformat.Option{option("format", format)}}
	maybe := func(o copyformat.Option) {
		if g.IntN(3) == 0 {
			j.options = append(j.options, o)
		}
	}
	if format == "binary" {
		return j
	}
	maybe(option("delimiter", g.pick("|", ";", " ", "\v")))
	maybe(option("null", g.pick("", "NULL", "a", `\N`, "1")))
	maybe(option("header", g.pick("true", "off", "match")))
	if format == "csv" {
		maybe(option("quote", g.pick("'", `"`)))
		maybe(option("escape", g.pick(`\`, "'", `"`, ",")))
		for _, name := range map[copyformat.Direction][]string{copyformat.From: {"force_null", "force_not_null"}, copyformat.To: {"force_quote"}}[direction] {
			maybe([]copyformat.Option{{Name: name, AllColumns: true}, {Name: name, Columns: []string{"a"}}}[g.IntN(2)])
		}
	}
	return j
}

func (g generator) fragment() string {
	return g.pick("a", "b", "1", "7", "é", "NULL", " ", ",", "|", ";", "\t", "\v", "\b", "\n", "\r", "\r\n", `"`, `""`, "'", `\`, `\\`, ".", `\.`,
		`\N`, `\n`, `\t`, `\101`, `\777`, `\8`, `\0`, `\x4A`, `\x`, `\xc3\xa9`, `\xg`, "a long stretch of plain text é€ that crosses several words")
}

func (g generator) rows(width int) *types.Batch {
	batch := types.NewBatch([]types.Type{types.Text, types.Text, types.Int4}[:width]...)
	batch.Len = g.IntN(5)
	for _, column := range batch.Columns {
		for range batch.Len {
			switch {
			case g.IntN(6) == 0:
				column.AppendNull()
			case column.Type == types.Int4:
				column.AppendInt(g.Int64N(12) - 2)
			default:
				var text strings.Builder
				for range g.IntN(4) {
					text.WriteString(g.fragment())
				}
				column.AppendString(text.String())
			}
		}
	}
	return batch
}

// data writes good rows in the job's dialect, and then often damages them.
func (g generator) data(t *testing.T, j job, binary bool) []byte {
	writer := job{width: j.width}
	for _, o := range j.options {
		if o.Value == "match" {
			o.Value = "on"
		}
		if !strings.HasPrefix(o.Name, "force") {
			writer.options = append(writer.options, o)
		}
	}
	data, err := writer.write(g.rows(j.width))
	if err != nil {
		t.Log(err)
	}
	if !binary {
		data = append(data, g.pick("", "", "", "\\.\n", "\\.\nmore\n")...)
		data = bytes.ReplaceAll(data, []byte("\n"), []byte(g.pick("\n", "\n", "\r\n", "\r")))
	}
	for range g.IntN(3) {
		switch at := g.IntN(len(data) + 1); {
		case g.IntN(4) == 0:
			data = data[:at]
		case binary && at < len(data):
			data[at] = g.pick("\x00", "\x01", "\x02", "\xff")[0]
		default:
			data = slices.Insert(data, at, []byte(g.fragment())...)
		}
	}
	if !binary {
		data = bytes.ToValidUTF8(data, nil)
	}
	return data
}

func TestRandomDataAgreesWithPostgreSQL(t *testing.T) {
	const cases = 4000
	conn, g := postgres(t), generator{rand.New(rand.NewPCG(1, 2))}
	loaded := 0
	for i := 0; i < cases && !t.Failed(); i++ {
		format := g.pick("text", "text", "csv", "csv", "csv", "binary")
		j := g.job(format, copyformat.From)
		data := g.data(t, j, format == "binary")
		if j.differsOnPurpose(format, data) {
			continue
		}
		var source io.Reader = bytes.NewReader(data)
		if i%2 == 0 {
			source = iotest.OneByteReader(source)
		}
		if rows := j.compareInput(t, conn, data, source); rows != nil {
			out := g.job(g.pick("text", "csv"), copyformat.To)
			out.width = j.width
			out.compareOutput(t, conn, rows)
			loaded++
		}
	}
	if !t.Failed() && (loaded < cases/4 || loaded > cases*3/4) {
		t.Errorf("%d of %d cases loaded, so one side of the comparison is barely tested", loaded, cases)
	}
}

// differsOnPurpose finds the end marker in CSV, which we honour as PostgreSQL 17 does,
// and binary lengths past our limit on a row.
func (j job) differsOnPurpose(format string, data []byte) bool {
	if format == "csv" {
		return slices.Contains(strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' }), `\.`)
	}
	_, err := j.read(context.Background(), bytes.NewReader(data))
	return err != nil && types.AsError(err).Code == types.ProgramLimitExceeded
}

func TestBadEncodingAgreesWithPostgreSQL(t *testing.T) {
	conn := postgres(t)
	for _, format := range []string{"text", "csv"} {
		for _, data := range []string{"a|b|1\n\xff|b|1\n", "a|b|1\xff\n", "a\x00|b|1\n", "a|b|1|\x80\n", "\xc3\"\"\xa9|b|1\n", "\xc3\\251|b|1\n"} {
			for _, header := range []string{"on", "off"} {
				j := job{3, []copyformat.Option{option("format", format), option("delimiter", "|"), option("header", header)}}
				j.compareInput(t, conn, []byte(data), strings.NewReader(data))
			}
		}
	}
}

func TestOptionListsAgreeWithPostgreSQL(t *testing.T) {
	conn, g := postgres(t), generator{rand.New(rand.NewPCG(3, 4))}
	choices := []copyformat.Option{{Name: "header"}, {Name: "delimiter"}, {Name: "force_null"}, {Name: "nonsense"}}
	for name, values := range map[string][]string{
		"format": {"csv", "csv", "csv", "csv", "text", "binary", "CSV"}, "delimiter": {",", "", "ab", "é", "\n", "a", `"`, "N"},
		"null": {"", "\r", ",", `"`}, "quote": {"'", "", ","}, "escape": {`\`, "ab"},
		"header": {"false", "MATCH", "maybe"}, "freeze": {"off", "maybe"}, "encoding": {"UTF-8", "unicode"}, "force_quote": {"a"},
	} {
		for _, value := range values {
			choices = append(choices, option(name, value))
		}
	}
	for _, name := range []string{"force_quote", "force_null", "force_not_null"} {
		for _, list := range [][]string{nil, {"a"}, {"n"}, {"a", "a"}} {
			choices = append(choices, copyformat.Option{Name: name, Columns: list, AllColumns: list == nil})
		}
	}
	slices.SortStableFunc(choices, func(a, b copyformat.Option) int { return strings.Compare(a.Name, b.Name) })
	for i := 0; i < 1500 && !t.Failed(); i++ {
		j := job{width: 2}
		for range 1 + g.IntN(3) {
			j.options = append(j.options, choices[g.IntN(len(choices))])
		}
		j.compareInput(t, conn, nil, strings.NewReader(""))
		j.compareOutput(t, conn, &types.Batch{})
	}
}
