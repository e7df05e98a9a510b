package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/server/apply"
	"github.com/lookbackdb/lookback/sql"
)

// Apply is one `lookback apply`. The server compares the definitions, since only it knows what they mean.
type Apply struct {
	Paths                  []string
	DryRun, Drop, Recreate bool
	// Planned is given the plan before any of it is done.
	Planned func([]apply.Step)
	// Building is told, from another goroutine, how far the filling of a view has come.
	Building func(view string, done, total int64)
	Note     func(string)
}

// Run returns the number of changes. A dry run makes them all, so that the stored rows are tried too, and rolls back.
func (a *Apply) Run(ctx context.Context, config *pgconn.Config) (changes int, err error) {
	files, err := readDefinitions(a.Paths)
	if err != nil {
		return 0, err
	}
	texts := make([]string, len(files))
	for i, file := range files {
		texts[i] = sql.QuoteText(file.Name) + " AS " + sql.QuoteText(file.Text)
	}
	rest := fmt.Sprintf("DROP %t, RECREATE %t) %s", a.Drop, a.Recreate, strings.Join(texts, ", "))
	conn, err := connect(ctx, config, a.warnOnce())
	if err != nil {
		return 0, err
	}
	defer conn.Close(context.Background())
	// The files must mean the same whoever applies them.
	planned, err := stepsOf(ctx, conn, "SET TIME ZONE 'UTC'; BEGIN; APPLY (PLAN, "+rest)
	if err != nil {
		return 0, err
	}
	a.Planned(planned)
	for _, step := range planned {
		if step.Action.Changes() {
			changes++
		}
	}
	if changes == 0 {
		return 0, nil
	}
	stop := a.watch(ctx, config, conn.PID())
	done, err := stepsOf(ctx, conn, "APPLY ("+rest)
	switch stop(); {
	case err != nil:
		return 0, err
	case !slices.Equal(done, planned):
		return 0, errors.New("the server's definitions changed after the plan was made, so nothing was applied: run this again")
	case a.DryRun:
		return changes, explain(conn.Exec(ctx, "ROLLBACK").Close())
	}
	return changes, explain(conn.Exec(ctx, "COMMIT").Close())
}

// warnOnce keeps the rehearsal and the real thing from each giving the same warning.
func (a *Apply) warnOnce() func(*pgconn.Notice) {
	given := map[string]bool{}
	return func(notice *pgconn.Notice) {
		if notice.SeverityUnlocalized == "WARNING" && !given[notice.Message] {
			given[notice.Message] = true
			a.Note(explain((*pgconn.PgError)(notice)).Error())
		}
	}
}

func stepsOf(ctx context.Context, conn *pgconn.PgConn, query string) (steps []apply.Step, _ error) {
	results, err := conn.Exec(ctx, query).ReadAll()
	if err != nil {
		return nil, explain(err)
	}
	for _, row := range results[len(results)-1].Rows {
		steps = append(steps, apply.Step{Action: apply.Action(row[0]), Kind: string(row[1]), Name: string(row[2]), Detail: string(row[3])})
	}
	return steps, nil
}

// watch reports a session's backfills until it is stopped. If it cannot, the work goes on unseen.
func (a *Apply) watch(ctx context.Context, config *pgconn.Config, pid uint32) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		conn, err := connect(ctx, config, func(*pgconn.Notice) {})
		if err != nil {
			return
		}
		defer conn.Close(context.Background())
		query := fmt.Sprint("SELECT view, rows_done, rows_total FROM lookback.backfills WHERE rows_total > 0 AND pid = ", int32(pid))
		for tick := time.Tick(50 * time.Millisecond); ctx.Err() == nil; {
			for _, row := range conn.ExecParams(ctx, query, nil, nil, nil, nil).Read().Rows {
				done, _ := strconv.ParseInt(string(row[1]), 10, 64)
				total, _ := strconv.ParseInt(string(row[2]), 10, 64)
				a.Building(string(row[0]), done, total)
			}
			select {
			case <-tick:
			case <-ctx.Done():
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}
