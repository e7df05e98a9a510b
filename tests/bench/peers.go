package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
)

// environments are apart because conda takes many minutes to find versions of them all that agree.
var environments = []struct {
	name     string
	packages []string
}{
	{"flink", []string{"apache-flink", "openjdk=17"}},
	{"python", []string{"polars", "pandas", "psycopg", "psycopg2", "asyncpg"}},
	{"servers", []string{"postgresql", "duckdb-cli", "valkey-server"}},
}

// environment is not under a home folder: as root, PostgreSQL runs as another user, who must be able to reach it.
func environment(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("LOOKBACK_CI_TOOLS"), "/var/tmp/lookback-tools"), "bench", name)
}

// installPeers installs what is missing, puts it first in PATH, and prints its versions.
func (b *bench) installPeers() error {
	var versions []string
	path := os.Getenv("PATH")
	for _, e := range environments {
		prefix := environment(e.name)
		for _, spec := range e.packages {
			name, _, _ := strings.Cut(spec, "=")
			if installedVersion(prefix, name) == "" {
				fmt.Fprintf(os.Stderr, "Installing %s from conda-forge into %s.\n", strings.Join(e.packages, ", "), prefix)
				if _, err := b.run("micromamba", append([]string{"create", "--yes", "--prefix", prefix, "--channel", "conda-forge"}, e.packages...)...); err != nil {
					return fmt.Errorf("install the peers with micromamba, or give --no-peers: %w", err)
				}
			}
			versions = append(versions, name+" "+installedVersion(prefix, name))
		}
		path = filepath.Join(prefix, "bin") + string(os.PathListSeparator) + path
	}
	fmt.Printf("With %s.\n\n", strings.Join(versions, ", "))
	return os.Setenv("PATH", path)
}

// installedVersion reads a version off conda's record of a package, NAME-VERSION-BUILD.json.
func installedVersion(prefix, name string) string {
	records, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", name+"-[0-9]*.json"))
	if len(records) == 0 {
		return ""
	}
	version, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(records[0]), name+"-"), "-")
	return version
}

// peer is another system's way to do a job.
type peer struct {
	name    string
	measure func() (float64, error)
}

// startTable comes before the rows of compare.
func (b *bench) startTable() {
	fmt.Printf("%s events, %s keys, %d cores, median of %d rounds\n\n| job | Lookback | peer | its figure | ratio | target |\n|---|--:|---|--:|--:|---|\n",
		humanize.Comma(int64(b.Events)), humanize.Comma(int64(b.Keys)), runtime.NumCPU(), b.Rounds)
}

// compare prints a row for each peer. Higher figures are better.
func (b *bench) compare(job string, ours func() (float64, error), peers ...peer) error {
	if b.NoPeers {
		peers = nil
	}
	measurements := []func() (float64, error){ours}
	for _, p := range peers {
		measurements = append(measurements, p.measure)
	}
	samples, err := b.alternate(measurements...)
	if err != nil {
		return fmt.Errorf("%s: %w", job, err)
	}
	if len(peers) == 0 {
		printAlone(job, samples[0].String())
	}
	for i, p := range peers {
		ratio := samples[0].median() / samples[i+1].median()
		b.leads = append(b.leads, lead{job, p.name, ratio})
		fmt.Printf("| %s | %s | %s | %s | %.2f | %s |\n", job, samples[0], p.name, samples[i+1], ratio, b.judge(job, p.name, ratio))
	}
	return nil
}

// printAlone prints a row that has no peer.
func printAlone(job, figure string) { fmt.Printf("| %s | %s | | | | |\n", job, figure) }
