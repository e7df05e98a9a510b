package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"github.com/lookbackdb/lookback/server/apply"
	"github.com/lookbackdb/lookback/server/files"
)

type applyCommand struct {
	Paths    []string    `arg:"" name:"path" help:"Files of CREATE, COMMENT and GRANT statements, in any order, or folders of .sql files. - is standard input."`
	Client   clientFlags `embed:""`
	DryRun   bool        `help:"Print the plan and try all of it, on the stored rows too, but keep nothing."`
	ExitCode bool        `help:"With --dry-run, exit with 2 if there is anything to change."`
	Drop     bool        `help:"Drop what the files lack: relations with their rows, columns, earlier versions and grants."`
	Recreate bool        `help:"Drop and create again the materialized views, sources and sinks that cannot change in place."`
}

func (*applyCommand) Help() string {
	return examples(
		"lookback apply features/",
		"lookback apply streams.sql views.sql --dry-run",
		"lookback apply features/ --dry-run --exit-code",
		"lookback apply features/ --drop",
	)
}

func (c *applyCommand) Validate() error {
	if c.ExitCode && !c.DryRun {
		return errors.New("--exit-code needs --dry-run")
	}
	return nil
}

// differenceError ends the command with the status that --exit-code promises.
type differenceError struct{}

func (differenceError) Error() string { return "the server differs from the files" }
func (differenceError) ExitCode() int { return 2 }

func (c *applyCommand) Run(ctx context.Context) error {
	config, err := c.Client.config()
	if err != nil {
		return err
	}
	var building backfillProgress
	run := files.Apply{Paths: c.Paths, DryRun: c.DryRun, Drop: c.Drop, Recreate: c.Recreate, Planned: printPlan, Building: building.show, Note: printNote}
	changes, err := run.Run(ctx, config)
	switch building.stop(); {
	case err != nil:
		return orInterrupted(ctx, err)
	case changes == 0:
		fmt.Println("Nothing to change.")
	case !c.DryRun:
		fmt.Printf("Applied %s.\n", english.Plural(changes, "change", ""))
	default:
		fmt.Printf("Dry run: %s would succeed. Nothing was changed.\n", english.Plural(changes, "change", ""))
		if c.ExitCode {
			return differenceError{}
		}
	}
	return nil
}

func printPlan(steps []apply.Step) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, step := range steps {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", step.Action, step.Kind, printable(step.Name), printable(step.Detail))
	}
	// A builder takes any write.
	_ = table.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Println(strings.TrimRight(line, " \n"))
	}
}

// printable keeps a name from passing for more lines of the plan, or for orders to the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// backfillProgress names each view as it is built. It draws a bar on a terminal, and elsewhere prints a line now and then.
type backfillProgress struct {
	view        string
	bar         *progress
	done, total atomic.Int64
	printed     time.Time
}

func (b *backfillProgress) show(view string, done, total int64) {
	const lineEvery = 10 * time.Second
	b.done.Store(done)
	b.total.Store(total)
	if view != b.view {
		b.stop()
		b.view, b.bar = view, startProgress(&b.done, &b.total)
	} else if b.bar.clear != "" || time.Since(b.printed) < lineEvery {
		return
	}
	b.printed = time.Now()
	b.bar.note(fmt.Sprintf("building %s: %d%% of %s", printable(view), 100*done/total, countRows(total)))
}

func (b *backfillProgress) stop() {
	if b.bar != nil {
		b.bar.stop()
	}
}
