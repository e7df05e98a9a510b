// Package postgres fills a stream from a table of another PostgreSQL: a snapshot, then logical replication.
//
// Each change counts once, because of three rules.
//
//   - The snapshot is the one that the slot was created with, and it is one commit here. Until that
//     commit nothing is stored, and a new run starts over with a new slot.
//   - A commit here holds whole upstream transactions and the log position after them. Replication starts from that position.
//   - The upstream is told only positions that are committed here. So a slot that is further on has
//     been read by someone else, and the source stops rather than skip changes.
package postgres

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/jackc/pglogrepl"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/sql/types"
)

// Source returns the driver of CREATE SOURCE ... FROM POSTGRES.
func Source() engine.Driver {
	return engine.Driver{Kind: catalog.Source, System: "postgres", Define: define, Run: run, Release: release}
}

// progress is what is committed with the rows.
type progress struct {
	// Slot also names the publication, if the source makes its own.
	Slot string
	// Position is where the changes not yet stored begin. It and the rest are zero until the snapshot is stored.
	Position pglogrepl.LSN
	// Table is the table's OID, and Membership that of its place in the publication, which is new if it was ever taken out.
	Table      uint32
	Membership string
	// Began is the upstream's clock when the slot was made, in microseconds.
	Began int64
	// Version is the last version of the source that got going, since SKIP LOST forgives only what was lost before it.
	Version int
}

func (p progress) encode() []byte {
	// Strings and numbers always encode.
	encoded, _ := json.Marshal(p)
	return encoded
}

// define creates nothing upstream, since its transaction may roll back.
func define(ctx context.Context, options *connector.Options, stream *catalog.Relation) ([]byte, error) {
	s, err := readSourceOptions(options)
	if err != nil {
		return nil, err
	}
	c, err := s.connect(ctx, ordinary)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if _, err := s.inspect(ctx, c, stream); err != nil {
		return nil, err
	}
	if err := checkSlotIsFree(ctx, c); err != nil {
		return nil, err
	}
	sender, err := s.connect(ctx, replication)
	if hasCode(err, types.InsufficientPrivilege) {
		return nil, types.AsError(err).WithHint("Run ALTER ROLE ... REPLICATION upstream for the URL's user.")
	} else if err != nil {
		return nil, err
	}
	sender.close()
	return json.Marshal(origin{progress{Slot: newSlotName(stream.Name)}, connector.NamesOf(stream)})
}

// origin is the first progress, with what stays the same after it.
type origin struct {
	progress
	Names connector.Names
}

var notInSlotNames = regexp.MustCompile(`[^a-z0-9]+`)

// newSlotName is random, so that any number of sources and servers can follow one table.
func newSlotName(stream string) string {
	const fromStream, random = 32, 16
	name := notInSlotNames.ReplaceAllString(strings.ToLower(stream), "_")
	return "lookback_" + name[:min(len(name), fromStream)] + "_" + strings.ToLower(rand.Text()[:random])
}

// source is one run.
type source struct {
	*sourceOptions
	task     *engine.Task
	defaults *engine.Defaults
	// sender is the replication session. Once that is streaming, only control can ask questions.
	sender, control conn
	// committed is the task's progress.
	committed progress
}

func run(ctx context.Context, task *engine.Task) (err error) {
	s := &source{task: task}
	if s.sourceOptions, err = readSourceOptions(task.Options); err == nil {
		err = json.Unmarshal(task.Progress(), &s.committed)
	}
	if err == nil {
		var first origin
		err = json.Unmarshal(task.Connector.Connector.Initial, &first)
		s.original = first.Names
	}
	if err == nil {
		s.defaults, err = task.NewDefaults()
	}
	if err != nil {
		return connector.Permanent(err)
	}
	if s.control, err = s.connect(ctx, ordinary); err != nil {
		return err
	}
	defer s.control.close()
	if s.sender, err = s.connect(ctx, replication); err != nil {
		return err
	}
	defer s.sender.close()
	if err := lockSlot(ctx, s.sender, s.committed.Slot); err != nil {
		return err
	}
	if s.committed.Position == 0 {
		err = s.begin(ctx, s.snapshot)
	} else {
		err = s.resume(ctx)
	}
	if err != nil {
		return err
	}
	return s.follow(ctx)
}

// resume checks that the upstream still has every change since the committed position.
func (s *source) resume(ctx context.Context) error {
	version := s.task.Connector.Version
	skips := s.task.Connector.Connector.SkipsLost && s.committed.Version != version
	err := s.checkSlot(ctx)
	if err == nil && skips {
		_, err = s.probe(ctx)
	}
	switch {
	case skips && connector.IsPermanent(err):
		s.task.Logger.Warn("source skips the changes that were lost", "from", s.committed.Position)
		return s.begin(ctx, false)
	case skips && err == nil:
		next := s.committed
		next.Version = version
		return s.commit(ctx, &next, nil)
	}
	return err
}

// commit stores what write adds, and next as it is after that.
func (s *source) commit(ctx context.Context, next *progress, write func(*engine.Intake) error) error {
	var once func(*engine.Intake) error
	if called := false; write != nil {
		once = func(in *engine.Intake) error {
			// The rows have been read off the connection, so only a new run can get them again.
			if called {
				return types.Errorf(types.ObjectInUse, "a concurrent transaction on the stream got in the way, so the changes are read again")
			}
			called = true
			err := write(in)
			in.SetProgress(next.encode())
			return err
		}
	}
	if err := s.task.Commit(ctx, next.encode(), once); err != nil {
		return err
	}
	s.committed = *next
	return nil
}
