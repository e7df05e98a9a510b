package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/server"
)

type serveCommand struct {
	Data   string      `default:"lookback-data" placeholder:"DIR" help:"Folder of the store, created if absent (default: ${default})."`
	Listen string      `default:"127.0.0.1:5477" help:"Address for Postgres clients. One beyond loopback needs a password."`
	Memory memorySize  `default:"1GiB" help:"Memory budget for caches, write buffers and queries."`
	HTTP   string      `placeholder:"ADDR" help:"Address for /healthz, or off (default: 127.0.0.1:5478, if it is free)."`
	Pprof  bool        `help:"Also serve Go's profiles there, under /debug/pprof/."`
	Access accessFlags `embed:""`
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
	return server.Start(config)
}

func (c *serveCommand) Run(ctx context.Context) error {
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	access, err := c.Access.access()
	if err != nil {
		return err
	}
	s, err := start(server.Config{Dir: c.Data, Listen: c.Listen, Access: access, Memory: int64(c.Memory), Logger: logger})
	if err != nil {
		return err
	}
	ready := logger.With("listen", s.Addr(), "data", c.Data, "connect", "psql "+s.URL())
	if c.HTTP != "off" {
		switch address, err := s.ListenHTTP(cmp.Or(c.HTTP, defaultHTTP), c.Pprof); {
		case err == nil:
			ready = ready.With("http", address)
		case c.HTTP != "" || c.Pprof:
			return errors.Join(err, s.Close())
		default:
			ready = ready.With("http", "off", "reason", err)
		}
	}
	ready.Info("ready")
	<-ctx.Done()
	logger.Info("shutting down")
	return s.Close()
}
