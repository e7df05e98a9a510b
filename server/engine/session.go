package engine

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
	"github.com/lookbackdb/lookback/storage/pace"
)

// session is one connection. It implements pgwire.Session.
type session struct {
	engine         *Engine
	client         pgwire.Client
	user, database string
	access

	transaction transaction
	block       block
	// settings are those in force, and initial those that RESET restores.
	settings, initial *settings

	// owner marks the session's temporary tables, once it has made one. ownCatalog was made from catalogOf.
	owner      int64
	ownCatalog *catalog.Catalog
	catalogOf  *schema

	exchange exchange
	cursors  cursors
	script   script
	plans    planCache
	// writers holds what was compiled under writersSchema.
	writers       map[catalog.ID]*rowWriter
	writersSchema *schema
}

// moment is what a statement reads: committed data, and the time.
type moment struct {
	committed *storage.Snapshot
	now       int64
}

// Connect implements pgwire.Backend.
func (e *Engine) Connect(client pgwire.Client, parameters map[string]string) (pgwire.Session, error) {
	s := &session{engine: e, client: client, user: parameters["user"], database: parameters["database"]}
	if s.database == "" {
		s.database = s.user
	}
	s.transaction = e.newTransaction()
	s.script.session = s
	if err := s.logIn(); err != nil {
		return nil, err
	}
	initial, err := startupSettings(parameters)
	if err != nil {
		return nil, err
	}
	initial.values["is_superuser"] = onOff(s.rights.Superuser)
	s.initial = initial
	s.useSettings(initial)
	s.block.reset(initial)
	return s, nil
}

func (s *session) Zone() *time.Location { return s.settings.zone }
func (s *session) User() string         { return s.user }
func (s *session) Database() string     { return s.database }
func (s *session) ProcessID() int32     { return s.client.ProcessID() }

func (s *session) Close() {
	s.endExchange()
	s.rollback()
	err := s.dropTemporary(context.Background())
	if err == nil {
		err = s.commit(context.Background())
	}
	if s.rollback(); err != nil {
		s.engine.logger.Warn("temporary tables stay until the server restarts", "error", err)
	}
}

func (s *session) schema() *schema { return s.transaction.schema }

// catalog has the session's temporary tables in front.
func (s *session) catalog() *catalog.Catalog {
	if s.owner == 0 {
		return s.schema().catalog
	}
	if s.catalogOf != s.schema() {
		s.ownCatalog, s.catalogOf = s.schema().catalog.ForSession(s.owner), s.schema()
	}
	return s.ownCatalog
}

// startStatement takes the statement's snapshot and time, and brings the schema up to date.
func (s *session) startStatement(ctx context.Context) (moment, error) {
	if s.block.status == pgwire.TxFailed {
		return moment{}, errInFailedTransaction()
	}
	pace.NoteRequest()
	committed, now := s.engine.store.Read()
	s.refreshRights(committed)
	if s.transaction.ahead > now {
		committed, now = s.engine.store.ReadFrom(s.transaction.ahead)
	}
	if b := &s.block; b.repeatable {
		if b.snapshot == nil {
			b.snapshot = committed
		}
		committed = b.snapshot
	}
	s.block.started = true
	return moment{committed, now}, s.transaction.catchUp(ctx, committed)
}

// execution returns what a plan needs to run. Only one that reads relations pays for seeing the transaction's own rows.
func (s *session) execution(ctx context.Context, at moment, params []*types.Vector, reads bool) (exec.Execution, error) {
	execution := exec.Execution{
		Params: params, Now: at.now, Zone: s.Zone(), Session: s, System: s, Cache: s.engine.lookups, Pool: s.engine.pool, SpillDir: s.engine.spillDir,
		Headroom: s.client.Headroom(),
	}
	var err error
	if reads {
		execution.Snapshot, err = s.transaction.writes.Over(ctx, at.committed)
	}
	return execution, err
}

func (s *session) notice(code types.Code, format string, args ...any) {
	if s.settings.showsNotices {
		s.client.Notice("NOTICE", types.Errorf(code, format, args...))
	}
}

func (s *session) warn(warning *types.Error) {
	if s.settings.showsWarnings {
		s.client.Notice("WARNING", warning)
	}
}
