package copyformat_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/types"
)

// The comparison with PostgreSQL is in tests/copyformat. Here is what it cannot judge.

var pair = []types.Field{{Name: "key", Type: types.Text}, {Name: "amount", Type: types.Int4}}

// options reads pairs of a name and a value.
func options(tb testing.TB, list string) copyformat.Options {
	var parsed []copyformat.Option
	for words := strings.Fields(list); len(words) > 0; words = words[2:] {
		parsed = append(parsed, copyformat.Option{Name: words[0], Value: words[1], HasValue: true})
	}
	o, err := copyformat.NewOptions(copyformat.From, parsed)
	if err != nil {
		tb.Fatal(err)
	}
	return o
}

func newReader(tb testing.TB, source io.Reader, fields []types.Field, list string) *copyformat.Reader {
	reader, err := copyformat.NewReader(source, "t", fields, options(tb, list), time.UTC)
	if err != nil {
		tb.Fatal(err)
	}
	return reader
}

// load returns the rows, and a summary of their lines and keys and of the error.
func load(t *testing.T, source io.Reader, list string) (*types.Batch, string) {
	reader, all := newReader(t, source, pair, list), types.NewBatch(types.Text, types.Int4)
	var summary []string
	for {
		batch, err := reader.Next(t.Context())
		if e, ok := errors.AsType[*types.Error](err); ok {
			summary = append(summary, string(e.Code), e.Where)
		}
		if batch == nil {
			return all, strings.Join(summary, " ")
		}
		if batch.Columns[0].Len() != batch.Len || batch.Columns[1].Len() != batch.Len {
			t.Fatal("the columns of a batch differ in length")
		}
		for row := range batch.Len {
			summary = append(summary, fmt.Sprintf("%d:%s", reader.Line(row), batch.Columns[0].Bytes(row)))
		}
		all.AppendRange(batch, 0, batch.Len)
	}
}

func TestReader(t *testing.T) {
	for _, test := range []struct{ name, options, data, want string }{
		{"byte-order mark", "", "\ufeffa\t1\n\ufeffb\t2\n", "1:a 2:\ufeffb"},
		{"byte-order mark before a header", "format csv header match", "\ufeff\"key\",amount\r\na,1", "2:a"},
		{"end marker in CSV", "format csv", "a,1\r\n\\.\r\nb,2\r\n", "1:a"},
		{"end marker in quotes", "format csv", "a,1\n\"\n\\.\n\",2\n\\.x,3\n", "1:a 4:\n\\.\n 5:\\.x"},
		{"good rows come before the error", "format csv", "a,1\nb,2\nc,x\nd\n", `1:a 2:b 22P02 COPY t, line 3, column amount: "x"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			for _, source := range []io.Reader{strings.NewReader(test.data), iotest.OneByteReader(strings.NewReader(test.data))} {
				if _, got := load(t, source, test.options); got != test.want {
					t.Errorf("got %q, want %q", got, test.want)
				}
			}
		})
	}
}

// endless repeats its text, in reads no longer than that.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

// Rescanning the row at each of these small reads would take hours.
func TestEndlessRowIsRefused(t *testing.T) {
	for _, test := range []struct{ options, start, rest string }{
		{"", "", "x"},
		{"format csv", `"`, "x,1\n"},
		{"format binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x7f", "x"},
	} {
		source := io.MultiReader(strings.NewReader(test.start), &endless{text: strings.Repeat("x", 250) + test.rest})
		if _, got := load(t, source, test.options); !strings.HasPrefix(got, "54000 COPY t, line 1") {
			t.Errorf("%s: got %s", test.options, got)
		}
	}
}

func TestBatchesOfWideRowsAreShort(t *testing.T) {
	batch, err := newReader(t, &endless{text: strings.Repeat("x", 100_000) + "\t1\n"}, pair, "").Next(t.Context())
	if err != nil || batch.Size() > 2<<20 {
		t.Errorf("got %d bytes, %v", batch.Size(), err)
	}
}

func eventReader(tb testing.TB, format string) *copyformat.Reader {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, format, i*i%200_000, i/100, i%60, i*7919%1_000_000, i*31%300, i%100, i*13%5000)
	}
	fields := []types.Field{{Type: types.Text}, {Type: types.TimestampTZ}, {Type: types.Float8}, {Type: types.Text}}
	return newReader(tb, &endless{text: text.String()}, fields, "format csv")
}

var eventFormats = map[string]string{
	"plain":  "u%d,2026-03-01 12:%02d:%02d.%06d+00,%d.%02d,m%d\n",
	"quoted": "\"u%d\",2026-03-01 12:%02d:%02d.%06d+00,%d.%02d,\"m%d\"\r\n",
}

func TestLoadingDoesNotAllocate(t *testing.T) {
	for name, format := range eventFormats {
		reader := eventReader(t, format)
		if n := testing.AllocsPerRun(10, func() {
			if _, err := reader.Next(t.Context()); err != nil {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%s: %v allocations a batch", name, n)
		}
	}
}

func BenchmarkLoadRow(b *testing.B) {
	for name, format := range eventFormats {
		b.Run(name, func(b *testing.B) {
			reader := eventReader(b, format)
			b.ResetTimer()
			for rows := 0; rows < b.N; {
				batch, err := reader.Next(b.Context())
				if err != nil {
					b.Fatal(err)
				}
				rows += batch.Len
			}
		})
	}
}

// FuzzReader checks that how the data is cut up changes nothing, and that what was read can be written and read back.
func FuzzReader(f *testing.F) {
	dialects := []string{"", "format csv", `format csv escape \ quote ' null N`, "format csv header on", "format binary",
		"delimiter | null x header match", "format csv delimiter ; header match", "on_error reject", "format csv on_error reject"}
	for i := range dialects {
		f.Add(uint8(i), []byte("a\\x41\\n\t1\r\n\\N\t\\N\r\n\\.\r\n"))
		f.Add(uint8(i), []byte("\"a\"\"\n\",1\n'\\'',N\n,\n"))
		f.Add(uint8(i), []byte("PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x01a\xff\xff\xff\xff\xff\xff"))
	}
	f.Fuzz(func(t *testing.T, choice uint8, data []byte) {
		dialect := dialects[int(choice)%len(dialects)]
		rows, whole := load(t, bytes.NewReader(data), dialect)
		if _, pieces := load(t, iotest.OneByteReader(bytes.NewReader(data)), dialect); pieces != whole {
			t.Fatalf("whole: %q\nin pieces: %q", whole, pieces)
		}
		if strings.Contains(whole, " "+string(types.InternalError)+" COPY") && !bytes.Contains(data, []byte("XX")) {
			t.Fatalf("the error is not the user's: %s", whole)
		}
		dialect = strings.NewReplacer("on_error reject", "", "match", "on").Replace(dialect)
		written := write(t, rows, dialect)
		if bytes.HasPrefix(written, []byte("\ufeff")) {
			return
		}
		if again, _ := load(t, bytes.NewReader(written), dialect); !bytes.Equal(write(t, again, "format binary"), write(t, rows, "format binary")) {
			t.Fatalf("%q was read back as other rows", written)
		}
	})
}

func write(t *testing.T, rows *types.Batch, list string) []byte {
	encoder, err := copyformat.NewEncoder(pair, options(t, list), time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	data := encoder.AppendHeader(nil)
	for row := range rows.Len {
		if data, err = encoder.AppendRow(data, rows, row); err != nil {
			t.Fatal(err)
		}
	}
	return encoder.AppendTrailer(data)
}
