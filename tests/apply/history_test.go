package apply_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

// someDefinitions returns a stream and a chain of views, each of either kind and reading any that came before.
func someDefinitions(random *rand.Rand, width string) (statements, views []string) {
	statements, inputs := []string{"CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, x " + width + ")"}, []string{"s"}
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for _, i := range random.Perm(4)[:2+random.IntN(3)] {
		name := fmt.Sprint("v", i)
		statements = append(statements, fmt.Sprintf("CREATE %s %s AS SELECT k, ts, %s FROM %s",
			pick("VIEW", "MATERIALIZED VIEW", "MATERIALIZED VIEW"), name, pick("x", "x + 1 AS x", "x * 1.5 AS x", "x, 1 AS y"), pick(inputs...)))
		inputs = append(inputs, name)
	}
	return append(statements, "CREATE MATERIALIZED VIEW total AS SELECT k, sum(x) FROM "+pick(inputs...)+" GROUP BY k"), append(inputs, "total")
}

// The oracle is an empty server that runs the same statements, in order, as SQL.
func TestAnyHistoryEndsAsAFreshServerWould(t *testing.T) {
	t.Parallel()
	p, fresh, random := newProject(t), newProject(t), rand.New(rand.NewPCG(1, 2))
	const rows = "INSERT INTO s VALUES ('a', '2026-01-01', 1), ('a', '2026-01-02', 10), ('b', '2026-01-01', 100)"
	for round := range 18 {
		statements, names := someDefinitions(random, []string{"smallint", "integer", "bigint"}[round/6])
		fresh.exec("DROP STREAM IF EXISTS s CASCADE;" + strings.Join(statements, ";") + ";" + rows)
		random.Shuffle(len(statements), func(i, j int) { statements[i], statements[j] = statements[j], statements[i] })
		if p.apply(strings.Join(statements, ";\n"), "--drop", "--recreate"); round == 0 {
			p.exec(rows)
		}
		queries := []string{"SELECT name, materialized FROM lookback.views ORDER BY 1", "SELECT name FROM lookback.versions ORDER BY 1"}
		for _, name := range names {
			queries = append(queries, "SELECT * FROM "+name+" ORDER BY 1, 2")
		}
		for _, query := range queries {
			p.same(fmt.Sprint("round ", round, ": ", query), p.query(query), fresh.query(query))
		}
	}
}

func TestProgressIsShownAndAnInterruptUndoesEverything(t *testing.T) {
	p := withFeatures(t)
	p.exec("INSERT INTO payments SELECT i % 100, '2026-03-02', i FROM generate_series(1, 200000) i")
	before := p.state()
	p.write("a.sql", features+"CREATE TABLE t (); CREATE MATERIALIZED VIEW slow AS SELECT max(md5(repeat(card, 2000 + amount % 2))) FROM payments")
	command := p.command(".")
	notes, err := command.StderrPipe()
	harness.Check(t, err)
	harness.Check(t, command.Start())
	lines := bufio.NewScanner(notes)
	if lines.Scan(); !strings.HasPrefix(lines.Text(), "lookback: building slow: ") {
		t.Errorf("the first note is %q", lines.Text())
	}
	harness.Check(t, command.Process.Signal(os.Interrupt))
	if command.Wait() == nil {
		t.Error("an interrupted apply succeeded")
	}
	harness.Await(t, p.conn, "0", "SELECT count(*) FROM lookback.backfills")
	p.same("the state", p.state(), before)
}

func TestRowsWrittenMeanwhileReachTheNewVersions(t *testing.T) {
	p := withFeatures(t)
	var stop atomic.Bool
	writer, stopped := harness.Connect(t, p.url), make(chan error, 1)
	go func() {
		var err error
		for err == nil && !stop.Load() {
			_, err = writer.Exec(t.Context(), "INSERT INTO payments (card, ts, amount) SELECT 'a', '2026-03-02', i FROM generate_series(1, 20) i")
		}
		stopped <- err
	}()
	text := features
	for least := 11; least <= 14; least++ {
		text = edited(t, text, fmt.Sprint("amount > ", least-1), fmt.Sprint("amount > ", least), "\n) WITH", fmt.Sprint(", c", least, " int\n) WITH"))
		p.write("a.sql", text)
		if output, status := p.run(".", "--drop"); status != 0 {
			t.Error(output)
		}
		p.same("the view less its query", p.query(fmt.Sprint("SELECT n - (SELECT count(*) FROM payments WHERE amount > ", least, ") FROM features")), "0")
	}
	stop.Store(true)
	harness.Check(t, <-stopped)
}
