package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server/files/cell"
	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// Load is some files that go into one stream or table, in one transaction.
type Load struct {
	Stream string
	// Paths may hold "-" for standard input.
	Paths   []string
	Records record.Options
	Cells   cell.Options
	// Zone names the time zone of Cells.
	Zone string

	// Create makes the stream from the files, whose KEY and EVENT TIME are the columns named Key and Time.
	Create    bool
	Key, Time string
	// Rename gives the stream's name for a column of the files.
	Rename                      map[string]string
	IgnoreUnknown, AllowMissing bool
	// Where is a SQL condition on the stream's columns.
	Where string
	// Reject sends bad rows to lookback.rejected, rather than fail.
	Reject bool

	// Note is told what the user should know.
	Note func(string)
	// Done and Total count bytes of the files, each as often as it is read through. Any goroutine may watch them.
	Done, Total atomic.Int64

	conn   *pgconn.PgConn
	fields []types.Field
	result Loaded
}

// Loaded is what a load did. The rows read and neither stored nor rejected were left out by Where, or repeat an EVENT ID.
type Loaded struct {
	// Definition is the statement that created the stream, if one did.
	Definition             string
	Read, Stored, Rejected int64
}

// input is one of the files.
type input struct {
	*record.Source
	name    string
	options record.Options
}

// Run commits all of the files or none.
func (l *Load) Run(ctx context.Context, config *pgconn.Config) (_ Loaded, err error) {
	if l.Cells.Zone, err = types.ZoneByName(l.Zone); err != nil {
		return Loaded{}, fmt.Errorf("--timezone: %w", err)
	}
	// The warnings are how rejections are counted.
	config = config.Copy()
	config.RuntimeParams["client_min_messages"] = "warning"
	if l.conn, err = connect(ctx, config, l.notice); err != nil {
		return Loaded{}, err
	}
	defer l.conn.Close(ctx)
	if err := l.findStream(ctx); err != nil {
		return Loaded{}, err
	}
	var inputs []*input
	for _, path := range l.Paths {
		in, err := l.open(ctx, path)
		if err != nil {
			return Loaded{}, fmt.Errorf("%s: %w", in.name, err)
		}
		defer in.Close()
		inputs = append(inputs, in)
	}
	if err := l.exec(ctx, "BEGIN"); err != nil {
		return Loaded{}, err
	}
	if l.Create {
		if err := l.create(ctx, inputs); err != nil {
			return Loaded{}, err
		}
	}
	for _, in := range inputs {
		if err := l.copyIn(ctx, in); err != nil {
			return Loaded{}, fmt.Errorf("%s: %w", in.name, err)
		}
	}
	if err := ctx.Err(); err != nil {
		return Loaded{}, err
	}
	// Once the commit is sent, only its answer says what happened.
	return l.result, l.exec(context.WithoutCancel(ctx), "COMMIT")
}

func (l *Load) exec(ctx context.Context, statement string) error {
	return explain(l.conn.Exec(ctx, statement).Close())
}

var (
	rejectedCount = regexp.MustCompile(`rejected (\d+) (?:late )?row\(s\)$`)
	plainName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

func (l *Load) notice(notice *pgconn.Notice) {
	if found := rejectedCount.FindStringSubmatch(notice.Message); found == nil {
		l.Note(notice.Message)
	} else if count, err := strconv.ParseInt(found[1], 10, 64); err == nil {
		l.result.Rejected += count
	}
}

// relation spells the stream's name, which is folded to lower case where SQL would do that.
func (l *Load) relation() string {
	name := strings.TrimPrefix(l.Stream, "public.")
	if plainName.MatchString(name) {
		name = strings.ToLower(name)
	}
	return sql.QuoteIdent(strings.Trim(name, `"`))
}

func (l *Load) findStream(ctx context.Context) (err error) {
	l.fields, err = describe(ctx, l.conn, "SELECT * FROM "+l.relation())
	// A role that may only insert finds the columns in the catalog.
	if failedWith(err, types.InsufficientPrivilege) {
		if fields, hidden := columnsOf(ctx, l.conn, l.relation()); hidden == nil {
			l.fields, err = fields, nil
		}
	}
	switch absent := failedWith(err, types.UndefinedTable); {
	case absent && l.Create:
		return nil
	case absent:
		return fmt.Errorf("stream %s does not exist: create it, or pass --create --key COLUMN --time COLUMN", l.relation())
	case err == nil && l.Create:
		return fmt.Errorf("%s already exists: leave out --create to add to it", l.relation())
	}
	return explain(err)
}

func (l *Load) open(ctx context.Context, path string) (in *input, err error) {
	in = &input{name: path, options: l.Records}
	if path == "-" {
		in.name = "standard input"
	}
	if in.options.Format == "" {
		in.options.Format, _ = record.ByExtension(path)
	}
	expected := map[string]bool{fold(l.Key): true, fold(l.Time): true}
	for _, field := range l.fields {
		expected[fold(field.Name)] = true
	}
	in.options.Expected = func(name string) bool { return fold(name) != "" && expected[fold(l.renamed(name))] }
	if in.Source, err = record.OpenSource(ctx, path); err != nil {
		return in, err
	}
	if l.Total.Add(in.Size()); l.Create {
		l.Total.Add(in.Size())
	}
	return in, nil
}

// each reads a file from its start until visit returns false. If count is nil, that is not progress.
func (in *input) each(ctx context.Context, count *atomic.Int64, visit func(*record.Layout, *record.Record) bool) (*record.Layout, error) {
	if count == nil {
		count = new(atomic.Int64)
	}
	reader, err := in.Open(ctx, in.options, count)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for layout := reader.Layout(); ; {
		r, err := reader.Next()
		if errors.Is(err, io.EOF) || err == nil && !visit(layout, r) {
			return layout, nil
		} else if err != nil {
			return nil, err
		}
	}
}
