package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/server"
)

type serveCommand struct {
	Data   string      `default:"lookback-data" placeholder:"DIR" help:"Folder of the store, created if absent (default: ${default})."`
	Listen string      `default:"127.0.0.1:5477" help:"Address for Postgres clients. One beyond loopback needs a password."`
	Memory memorySize  `default:"1GiB" help:"Memory budget for caches, write buffers and queries."`
	Access accessFlags `embed:""`

	HTTP             string `placeholder:"ADDR" help:"Address for the console, /metrics, /healthz and /readyz, or off (default: 127.0.0.1:5478, if it is free)."`
	MetricsTokenFile string `placeholder:"FILE" help:"File with the bearer token for /metrics, which needs one beyond loopback."`
	Pprof            bool   `help:"Also serve Go's profiles there, under /debug/pprof/. Only on loopback."`

	LogFormat string        `enum:"text,json" default:"text" help:"text or json."`
	LogLevel  string        `enum:"debug,info,warn,error" default:"info" help:"debug, info, warn or error."`
	SlowQuery time.Duration `placeholder:"TIME" help:"Log each query that takes this long, such as 500ms, without its values."`
}

const defaultHTTP = "127.0.0.1:5478"

// memorySize is a number of bytes, written as 512MiB or 4GB.
type memorySize int64

const leastMemory = 64 << 20

func (m *memorySize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size < leastMemory || size > 1<<50 {
		return fmt.Errorf("%q is not a size of at least %s, such as 1GiB", text, humanize.IBytes(leastMemory))
	}
	*m = memorySize(size)
	return nil
}

// start runs a server that has the process to itself.
func start(config server.Config) (*server.Server, error) {
	holdHeapWithin(config.Memory)
	s, err := server.Start(config)
	if err == nil {
		go keepSpareProcessor(s)
	}
	return s, err
}

func (c *serveCommand) Validate() error {
	switch {
	case c.SlowQuery < 0:
		return errors.New("--slow-query cannot be negative")
	case c.HTTP == "off" && (c.Pprof || c.MetricsTokenFile != ""):
		return errors.New("--pprof and --metrics-token-file need an address for --http")
	}
	return nil
}

func (c *serveCommand) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: map[string]slog.Level{"debug": slog.LevelDebug, "warn": slog.LevelWarn, "error": slog.LevelError}[c.LogLevel]}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

func (c *serveCommand) http() (config server.HTTP, err error) {
	if c.HTTP == "off" {
		return config, nil
	}
	config = server.HTTP{Address: cmp.Or(c.HTTP, defaultHTTP), IfFree: c.HTTP == "" && !c.Pprof && c.MetricsTokenFile == "", Profiles: c.Pprof}
	if c.MetricsTokenFile != "" {
		config.MetricsToken, err = readCredential("metrics token", c.MetricsTokenFile)
	}
	if strings.ContainsFunc(config.MetricsToken, func(r rune) bool { return r <= ' ' || r > '~' }) {
		err = fmt.Errorf("the metrics token in %s must be one word of ASCII, to fit in an HTTP header", c.MetricsTokenFile)
	}
	return config, err
}

func (c *serveCommand) Run(ctx context.Context, k *kong.Kong) error {
	logger := c.logger()
	// What libraries log then has the same form.
	slog.SetDefault(logger)
	err := c.serve(ctx, logger)
	if err != nil && c.LogFormat == "json" {
		logger.Error("cannot serve", "error", err)
		k.Exit(1)
	}
	return err
}

func (c *serveCommand) serve(ctx context.Context, logger *slog.Logger) (err error) {
	config := server.Config{Dir: c.Data, Listen: c.Listen, Memory: int64(c.Memory), Logger: logger, SlowQuery: c.SlowQuery}
	if config.Access, err = c.Access.access(); err != nil {
		return err
	}
	if config.HTTP, err = c.http(); err != nil {
		return err
	}
	s, err := start(config)
	if err != nil {
		return err
	}
	logger.Info("ready", "listen", s.Addr(), "data", c.Data, "connect", "psql "+s.URL(), "http", cmp.Or(s.HTTPAddr(), "off"))
	<-ctx.Done()
	logger.Info("shutting down")
	return s.Close()
}
