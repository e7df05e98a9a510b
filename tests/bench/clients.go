package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/tests/pgtest"
)

func (b *bench) run(program string, arguments ...string) (string, error) {
	path, err := pgtest.FindProgram(program)
	if err != nil {
		return "", err
	}
	output, err := exec.CommandContext(b.ctx, path, arguments...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return string(output), nil
}

// psql runs commands in one session and returns their rows, one a line with | between values.
func (b *bench) psql(url string, commands ...string) (string, error) {
	arguments := []string{"-XAtq", "-v", "ON_ERROR_STOP=1", "-d", url}
	for _, command := range commands {
		arguments = append(arguments, "-c", command)
	}
	output, err := b.run("psql", arguments...)
	return strings.TrimSpace(output), err
}

// seconds times psql.
func (b *bench) seconds(url string, commands ...string) (float64, error) {
	start := time.Now()
	_, err := b.psql(url, commands...)
	return time.Since(start).Seconds(), err
}

func copyCommand(relation, path string) string {
	return fmt.Sprintf(`\copy %s FROM '%s' CSV`, relation, path)
}

// traffic is a pgbench run.
type traffic struct {
	url, script string
	clients     int
	simple      bool
}

var reportedRate = regexp.MustCompile(`tps = ([\d.]+)`)

// rate returns transactions a second.
func (b *bench) rate(t traffic, options ...string) (float64, error) {
	script, mode := filepath.Join(b.dir, "script.sql"), "prepared"
	if err := os.WriteFile(script, []byte(t.script+";\n"), 0o600); err != nil {
		return 0, err
	}
	if t.simple {
		mode = "simple"
	}
	output, err := b.run("pgbench", append(options, "-n", "-M", mode, "-f", script, "-c", strconv.Itoa(t.clients), "-j", "2",
		"-T", strconv.Itoa(max(1, int(b.Round.Seconds()))), t.url)...)
	if err != nil {
		return 0, err
	}
	found := reportedRate.FindStringSubmatch(output)
	if found == nil {
		return 0, fmt.Errorf("pgbench printed no rate:\n%s", output)
	}
	return strconv.ParseFloat(found[1], 64)
}

// sample is the sorted results of several rounds.
type sample []float64

func (s sample) median() float64 { return s[len(s)/2] }

// spread is the range as a share of the median.
func (s sample) spread() float64 { return (s[len(s)-1] - s[0]) / s.median() }

func (s sample) String() string {
	return fmt.Sprintf("%s ±%.0f%%", humanize.Comma(int64(math.Round(s.median()))), 50*s.spread())
}

// alternate takes turns between measurements, so that a slow spell of the machine falls on all alike.
func (b *bench) alternate(measurements ...func() (float64, error)) ([]sample, error) {
	samples := make([]sample, len(measurements))
	for range b.Rounds {
		for i, measure := range measurements {
			value, err := measure()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], value)
		}
	}
	for _, s := range samples {
		slices.Sort(s)
	}
	return samples, nil
}

// profiled takes a CPU profile of the server during a measurement, if one was asked for.
func (b *bench) profiled(server *lookback, job string, measure func() (float64, error)) (float64, error) {
	if b.Profile == "" {
		return measure()
	}
	saved := make(chan error, 1)
	go func() {
		name := strings.Trim(regexp.MustCompile(`\W+`).ReplaceAllString(job, "-"), "-") + ".prof"
		saved <- download(fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%d", server.pprof, max(1, int(b.Round.Seconds()))), filepath.Join(b.Profile, name))
	}()
	value, err := measure()
	return value, errors.Join(err, <-saved)
}

func download(url, path string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, body, 0o600))
}

func (b *bench) wants(job string) bool { return strings.Contains(job, b.Only) }
