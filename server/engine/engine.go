// Package engine runs statements for connections: it plans them, keeps each
// session's transaction, and commits writes and definitions to storage.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types/headroom"
	"github.com/lookbackdb/lookback/storage"
	"github.com/lookbackdb/lookback/storage/disk"
)

// Options configures an Engine.
type Options struct {
	Dir string
	// Memory is the budget of the whole server, in bytes.
	Memory int64
	Clock  func() time.Time
	Logger *slog.Logger
	// Drivers run the sources and sinks.
	Drivers []Driver
	// Committed, if set, is told how long each commit took that had anything to write.
	Committed func(time.Duration)
	// DiskFault is nil outside tests.
	DiskFault disk.Fault

	// Password is given to the first role if no superuser has one, or if ResetPassword is set.
	Password      string
	ResetPassword bool
	// Exposed says that the server will listen beyond loopback, which needs a password.
	Exposed bool
	// IdleTimeout ends an idle transaction that pins old data. The default is DefaultIdleTimeout.
	IdleTimeout time.Duration
}

// Engine is an open database. It implements pgwire.Backend.
type Engine struct {
	// Headroom is for sessions and their connections to share.
	Headroom *headroom.Pool
	plans    keptPlans

	logger   *slog.Logger
	store    *storage.Store
	pool     *spill.Pool
	spillDir string
	lookups  *timeline.Cache
	// schemaGate is held shared to commit rows and alone to commit definitions,
	// so that no commit is made for views other than those in force.
	schemaGate sync.RWMutex
	locks      lockTable
	observed
	committed func(time.Duration)
	// exposed says that the server listens beyond loopback.
	exposed     atomic.Bool
	idleTimeout time.Duration
	connectors  supervisor
	rewrites    rewriteLog
	// open ends when the engine closes.
	open context.Context

	// expiring is held to raise floors, and to add to floorHolders. No floor rises while there are any.
	expiring     sync.Mutex
	floorHolders atomic.Int64
	stop         context.CancelFunc
	background   sync.WaitGroup
}

// Open opens or creates the database in a folder.
func Open(options Options) (*Engine, error) {
	storageMemory, queryMemory := options.Memory*11/16, options.Memory/4
	store, err := storage.Open(storage.Options{
		Dir: options.Dir, Memory: storageMemory, Clock: options.Clock, Logger: options.Logger, LoadSchema: loadSchema, Fault: options.DiskFault,
	})
	if err != nil {
		return nil, err
	}
	e := &Engine{logger: options.Logger, store: store, pool: spill.NewPool(queryMemory, queryMemory/2), spillDir: filepath.Join(options.Dir, "spill")}
	if err := os.MkdirAll(e.spillDir, disk.DirMode); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	e.pool.Volume = store.Volume()
	e.lookups = timeline.NewCache(int(options.Memory - storageMemory - queryMemory))
	e.Headroom, e.plans.limit = newHeadroom(int(options.Memory)), options.Memory/16
	e.counters, e.committed = map[catalog.ID]system.Counters{}, options.Committed
	ctx, stop := context.WithCancel(context.Background())
	e.open, e.stop = ctx, stop
	e.connectors = supervisor{drivers: options.Drivers, memory: queryMemory / 2, workers: map[catalog.ID]*worker{}}
	e.rewrites = newRewriteLog()
	e.idleTimeout = cmp.Or(options.IdleTimeout, DefaultIdleTimeout)
	if err := e.secure(ctx, options); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.superviseConnectors()
	e.background.Go(func() { e.expireUntilDone(ctx) })
	return e, nil
}

// Close closes the database. Every session must have been closed.
func (e *Engine) Close() error {
	e.stop()
	e.background.Wait()
	return e.store.Close()
}
