package main

import (
	"bytes"
	"cmp"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

// system is a server that speaks PostgreSQL's protocol.
type system struct {
	name    string
	url     func() string
	restart func(whileDown func()) error
}

func (r *wideRun) restartLookback(whileDown func()) error {
	if err := r.ours.stop(); err != nil {
		return err
	}
	whileDown()
	restarted, err := r.serve(r.ours.data)
	if err == nil {
		r.ours = restarted
	}
	return err
}

// session is a connection and the rows that it has read, as psql prints them.
type session struct {
	*wideRun
	conn *pgconn.PgConn
	rows []byte
}

func (r *wideRun) connect(s system, work func(*session) error) (string, error) {
	config, err := pgconn.ParseConfig(s.url())
	if err != nil {
		return "", err
	}
	config.RuntimeParams["timezone"] = "UTC"
	c := &session{wideRun: r}
	if c.conn, err = pgconn.ConnectConfig(r.ctx, config); err != nil {
		return "", err
	}
	err = errors.Join(work(c), c.conn.Close(r.ctx))
	return string(c.rows), err
}

func (r *wideRun) execute(s system, text string) (string, error) {
	return r.connect(s, func(c *session) error { return c.simple(text) })
}

func (c *session) simple(text string) (err error) {
	for _, statement := range statements(text) {
		if strings.Contains(statement, "FROM STDIN") {
			err = c.copyFile(statement)
		} else {
			results := c.conn.Exec(c.ctx, statement)
			for results.NextResult() {
				_ = c.read(results.ResultReader()) // Close returns the error too.
			}
			err = results.Close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *session) copyFile(statement string) error {
	file, err := os.Open(c.file)
	if err != nil {
		return err
	}
	_, err = c.conn.CopyFrom(c.ctx, file, statement)
	return errors.Join(err, file.Close())
}

func (c *session) read(result *pgconn.ResultReader) error {
	for result.NextRow() {
		for _, value := range result.Values() {
			c.rows = append(append(c.rows, value...), '|')
		}
		c.rows[len(c.rows)-1] = '\n'
	}
	_, err := result.Close()
	return err
}

// do runs one round of a job.
func (r *wideRun) do(j job, s system, answers bool) (answer string, seconds float64, err error) {
	if _, err := r.execute(s, j.field("before", s.name)); err != nil {
		return "", 0, err
	}
	var background errgroup.Group
	var done atomic.Bool
	background.Go(func() (err error) {
		for text := j.field("meanwhile", s.name); text != "" && err == nil && !done.Load(); {
			_, err = r.execute(s, text)
		}
		return err
	})
	answer, seconds, err = r.timeClient(j, s)
	done.Store(true)
	if err = errors.Join(err, background.Wait()); err == nil && answers && j["check"] != "" {
		answer, err = r.execute(s, j.field("check", s.name))
	}
	return strings.TrimSuffix(answer, "\n"), seconds, err
}

func (r *wideRun) timeClient(j job, s system) (answer string, seconds float64, err error) {
	text, client, start := j.field("run", s.name), j["client"], time.Now()
	repeat, err := strconv.Atoi(cmp.Or(j["repeat"], "1"))
	if err != nil {
		return "", 0, err
	}
	switch driver, inPython := strings.CutPrefix(client, "python "); {
	case inPython:
		script, err := wideFiles.ReadFile("wide/clients.py")
		if err != nil {
			return "", 0, err
		}
		return answerAndTime(r.run("python3", "-c", string(script), driver, s.url(), text, strconv.Itoa(repeat), r.file))
	case client == "restart":
		err = s.restart(func() { start = time.Now() })
		fallthrough
	case client == "reconnect":
		for i := 0; i < repeat && err == nil; i++ {
			answer, err = r.execute(s, text)
		}
		return answer, time.Since(start).Seconds(), err
	}
	answer, err = r.connect(s, func(c *session) error {
		start = time.Now()
		err := c.repeat(client, text, repeat)
		seconds = time.Since(start).Seconds()
		return err
	})
	return answer, seconds, err
}

// repeat gives $1 the number of another key each time, drawn as the events' are.
func (c *session) repeat(protocol, text string, times int) (err error) {
	if !strings.Contains(text, "$1") {
		protocol = "simple"
	}
	if protocol == "" {
		_, err = c.conn.Prepare(c.ctx, "job", text, nil)
	}
	random := rand.New(rand.NewPCG(7, 8))
	for i := 0; i < times && err == nil; i++ {
		number := bytes.TrimPrefix([]byte(c.key(random)), []byte("u"))
		switch protocol {
		case "simple":
			err = c.simple(strings.ReplaceAll(text, "$1", "'"+string(number)+"'"))
		case "unnamed":
			err = c.read(c.conn.ExecParams(c.ctx, text, [][]byte{number}, nil, nil, nil))
		default:
			err = c.read(c.conn.ExecPrepared(c.ctx, "job", [][]byte{number}, nil, nil))
		}
	}
	return err
}

// doInDuckDB times a second run of the query, which finds the table in memory.
func (r *wideRun) doInDuckDB(j job) (string, float64, error) {
	query := cmp.Or(j["duckdb"], j.field("run", "postgres"))
	output, err := r.run("duckdb", "-list", "-noheader", "-init", os.DevNull, "-bail", "-readonly", "-nullvalue", "", r.database,
		"-c", "SET TimeZone = 'UTC'", "-c", ".once "+os.DevNull, "-c", query, "-c", ".timer on", "-c", query)
	if err != nil {
		return "", 0, err
	}
	answer, timing, _ := strings.Cut(output, "\nRun Time (s): real ")
	timing, _, _ = strings.Cut(timing, " ")
	seconds, err := strconv.ParseFloat(timing, 64)
	// Its timer counts whole milliseconds.
	return answer, max(seconds, 0.001), err
}
