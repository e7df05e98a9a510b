package main

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

//go:embed wide
var wideFiles embed.FS

// job is the fields of one piece of work, which wide/all.jobs explains.
type job map[string]string

var jobFields = []string{"job", "setup", "rows", "before", "run", "check", "meanwhile", "client", "repeat", "duckdb"}

// field prefers the text written for one system.
func (j job) field(name, system string) string { return cmp.Or(j[name+"."+system], j[name]) }

// jobReader gathers groups of jobs. The first job of a group makes what the others read.
type jobReader struct {
	values map[string]string
	groups [][]job
}

var (
	entry       = regexp.MustCompile(`(?m)^([a-z.]+) *(.*(?:\n[ \t].*)*)`)
	placeholder = regexp.MustCompile(`\{[a-z_]+\}`)
)

func readJobs(values map[string]string) ([][]job, error) {
	r := &jobReader{values: maps.Clone(values)}
	err := r.read("all")
	return r.groups, err
}

func (r *jobReader) read(name string) error {
	text, err := wideFiles.ReadFile("wide/" + name + ".jobs")
	for _, found := range entry.FindAllStringSubmatch(string(text), -1) {
		value := placeholder.ReplaceAllStringFunc(strings.TrimSpace(found[2]), func(name string) string {
			value, known := r.values[strings.Trim(name, "{}")]
			if !known {
				return name
			}
			return value
		})
		if err := r.take(found[1], value); err != nil {
			return fmt.Errorf("%s.jobs: %w", name, err)
		}
	}
	return err
}

func (r *jobReader) take(word, value string) error {
	field, _, _ := strings.Cut(word, ".")
	switch {
	case word == "let":
		name, text, _ := strings.Cut(value, " ")
		r.values[name] = text
	case word == "include":
		return r.read(value)
	case word == "group":
		r.groups = append(r.groups, nil)
	case slices.Contains(jobFields, field):
		group := &r.groups[len(r.groups)-1]
		if word == "job" {
			*group = append(*group, job{})
		}
		(*group)[len(*group)-1][word] = value
	default:
		return fmt.Errorf("%q is not a field of a job", word)
	}
	return nil
}

// statements splits text at each semicolon that ends a line.
func statements(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, ";\n")
}
