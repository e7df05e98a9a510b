// Package storage keeps timelines: rows ordered by key, event time and arrival, held
// as immutable runs. docs/storage-format.md describes the files.
//
// A transaction writes private runs. Commit records them in the log, by content if they
// are small and by reference if they were stored, and publishes a new snapshot. A
// checkpoint stores the resident runs and lists every run in the manifest, after which
// the log before it is deleted. Merges replace runs with fewer, and change no answer.
package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/blob"
	"github.com/lookbackdb/lookback/storage/commitlog"
	"github.com/lookbackdb/lookback/storage/disk"
)

// Options configures a store.
type Options struct {
	Dir string
	// Memory is the budget, in bytes, for the cache, resident runs and write buffers together.
	Memory int64
	Clock  func() time.Time
	Logger *slog.Logger
	// Fault is nil outside tests.
	Fault disk.Fault
	// LoadSchema reads what Schema.Encoded wrote, or no bytes for a new store.
	LoadSchema func(encoded []byte) (Schema, error)
}

// budget divides Options.Memory.
type budget struct {
	cache int
	// resident is the size at which resident runs are flushed. At twice that, writers wait.
	resident int
	// buffer is the size at which one transaction stores its rows, and buffers that at which any does.
	buffer, buffers int
	// logged is the largest transaction that goes through the log.
	logged int
}

func divide(memory int) budget {
	return budget{
		cache:    memory / 2,
		resident: memory / 16,
		buffer:   min(memory/10, 96<<20),
		buffers:  memory / 4,
		logged:   min(memory/64, 4<<20),
	}
}

// Store is an open data folder.
//
// Locks are taken in the order flushing, merging, reclaiming, manifestLock, logging, editing, clock.mu.
// A read takes only the last, and after a pause that of the lease.
type Store struct {
	dir     string
	dirLock *os.File
	volume  *disk.Volume
	logger  *slog.Logger
	budget  budget
	blobs   *blob.Store
	cache   cache
	clock   clock
	lease   lease
	changes changeTable
	// counter is the last arrival number or relation ID handed out.
	counter atomic.Int64
	// buffered is the bytes that all transactions hold in memory.
	buffered atomic.Int64

	queue commitQueue
	// logging is held from numbering a commit to publishing it.
	logging sync.Mutex
	log     *commitlog.Log
	// inDoubt keeps the runs of the first record to fail once writes are stopped, since a restart may find it whole and need them.
	inDoubt []*Snapshot
	// editing is held to derive the next snapshot from the current one.
	editing sync.Mutex
	pressure

	manifestLock sync.Mutex
	manifest     manifest

	// flushing and merging are held for a whole checkpoint and a whole merge of stored runs. The wait for that can be long, and so can be cancelled.
	flushing                          sync.Mutex
	merging                           *semaphore.Weighted
	flushWork, mergeWork, reclaimWork signal
	// nextFold and nextAttempts, which follow running out of room, are guarded by merging.
	nextFold     time.Time
	nextAttempts map[TimelineID]time.Time
	// tiling counts the open transactions that have built tiles.
	tiling atomic.Int32
	// reclaiming is held to ask which runs are reachable, since the asking keeps them alive through
	// a collection that is under way. It guards collected, which is when garbage last was, and secondLook.
	reclaiming sync.Mutex
	collected  time.Time
	secondLook bool
	// garbage says that runs may have become unreachable since the last collection.
	garbage    atomic.Bool
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open opens a store, creating it if the folder is absent or empty, and recovers every acknowledged commit.
func Open(options Options) (*Store, error) {
	s := &Store{
		dir: options.Dir, volume: disk.NewVolume(options.Dir, options.Fault), logger: options.Logger, budget: divide(int(options.Memory)),
		flushWork: make(signal, 1), mergeWork: make(signal, 1), reclaimWork: make(signal, 1), merging: semaphore.NewWeighted(1),
		nextAttempts: map[TimelineID]time.Time{},
	}
	s.cache.limit = s.budget.cache
	s.changes.init(int(options.Memory))
	s.clock.wall = func() int64 { return options.Clock().UnixMicro() }
	s.lease.wall, s.lease.renew = s.clock.wall, make(signal, 1)
	s.relieved = make(chan struct{})
	if err := disk.MakeDir(s.dir); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	var err error
	if s.dirLock, err = lockStore(s.dir); err != nil {
		return nil, err
	}
	if err := s.recover(options.LoadSchema); err != nil {
		if disk.IsCorrupt(err) {
			err = fmt.Errorf("%w; `lookback check` lists the damage, and `lookback restore` makes a new store from a backup", err)
		}
		return nil, errors.Join(err, s.closeFiles())
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.background.Go(func() { s.work(ctx, "flush", s.flushWork, s.flushIfDue) })
	s.background.Go(func() { s.work(ctx, "merge", s.mergeWork, s.mergeIfDue) })
	s.background.Go(func() { s.work(ctx, "reclaim", s.reclaimWork, s.reclaim) })
	s.background.Go(func() { s.lease.renewUntilDone(ctx) })
	return s, nil
}

func lockStore(dir string) (*os.File, error) {
	lock, err := disk.LockDir(dir)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("another server is using the data folder %s", dir)
	} else if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	return lock, nil
}

const (
	logFolder   = "log"
	pagesFolder = "pages"
)

func (s *Store) logDir() string { return filepath.Join(s.dir, logFolder) }

func pagesDir(dir string) string { return filepath.Join(dir, pagesFolder) }

// Read returns the latest snapshot and the server's time, in microseconds. It never waits for a write.
func (s *Store) Read() (snapshot *Snapshot, now int64) {
	wall := s.clock.wall()
	snapshot, now = s.clock.read(wall)
	s.lease.cover(wall, now)
	return snapshot, now
}

// Volume returns the disk that the store is on.
func (s *Store) Volume() *disk.Volume { return s.volume }

// Horizon returns the latest event time that moves the server's clock.
func (s *Store) Horizon() int64 { return s.clock.wall() + maxClockLead }

// ReadFrom is Read after moving the clock up to a time within the horizon. It waits
// for a commit in progress, which a read at that time has to see.
func (s *Store) ReadFrom(time int64) (snapshot *Snapshot, now int64) {
	s.logging.Lock()
	defer s.logging.Unlock()
	s.clock.advance(time)
	return s.Read()
}

// Latest returns the latest snapshot.
func (s *Store) Latest() *Snapshot { return s.clock.snapshot() }

// Reserve returns the first of n consecutive numbers that no committed row or relation has.
func (s *Store) Reserve(n int) int64 { return s.counter.Add(int64(n)) - int64(n) + 1 }

// Close stores the resident runs, so that the next Open has nothing to replay. No transaction may be active.
func (s *Store) Close() error {
	s.stop()
	s.background.Wait()
	// Even with nothing to flush, the manifest must learn how far reads have taken the clock.
	s.editing.Lock()
	s.wantsCheckpoint = true
	s.editing.Unlock()
	err := s.checkpoint(context.Background())
	if err != nil {
		// A new segment says where the last ends, so that later damage there cannot pass for a torn write.
		// If there is no room even for that, the log is as a crash leaves it.
		_, _ = s.log.Rotate()
	}
	if disk.IsFull(err) {
		s.logger.Warn("the log stays for the next start to replay", "error", err)
		err = nil
	}
	_, floor := s.clock.read(math.MinInt64)
	s.lease.surrender(floor)
	return errors.Join(err, s.closeFiles())
}

func (s *Store) closeFiles() error {
	var err error
	if s.log != nil {
		err = s.log.Close()
	}
	if s.blobs != nil {
		err = errors.Join(err, s.blobs.Close())
	}
	if s.lease.file != nil {
		err = errors.Join(err, s.lease.file.Close())
	}
	return errors.Join(err, s.dirLock.Close())
}

// signal wakes a background goroutine. Raising it twice is the same as once.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// work runs a background job when signalled, and now and then in case it failed or fell due by the time.
func (s *Store) work(ctx context.Context, name string, wake signal, job func(context.Context) error) {
	const retryAfter, longestWait = 2 * time.Second, time.Minute
	ticker := time.NewTicker(retryAfter)
	defer ticker.Stop()
	var failing types.Code
	for wait := retryAfter; ctx.Err() == nil; {
		var wakeNext signal
		switch err := job(ctx); {
		case err == nil || ctx.Err() != nil:
			wakeNext, wait, failing = wake, retryAfter, ""
		case types.AsError(err).Code != failing:
			// A full or broken disk fails every attempt, and the log may be on that disk.
			wait, failing = retryAfter, types.AsError(err).Code
			s.logger.Error("background work failed and will be retried", "job", name, "error", err)
		case failing != types.DiskFull:
			// Each attempt at a checkpoint can leave a log segment.
			wait = min(2*wait, longestWait)
		}
		ticker.Reset(wait)
		select {
		case <-wakeNext:
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}
