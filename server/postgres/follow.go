package postgres

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// heartbeat is how often the upstream hears from the source and is probed, and how often an idle position is stored.
	heartbeat = 500 * time.Millisecond
	// A commit gathers upstream transactions for shortestGroup, and while more have arrived for up to longestGroup.
	shortestGroup = 5 * time.Millisecond
	longestGroup  = 200 * time.Millisecond
)

// replicator reads the replication stream. Rows go from the socket into a transaction here
// as they come, and that spills to disk, so an upstream transaction may have any size.
type replicator struct {
	*source
	changes *changes
	// next has the position after all that has been read whole, and end is that of the upstream's log.
	next progress
	end  pglogrepl.LSN
	// open says that a transaction has begun and not ended, and touched that it has had a change.
	open, touched bool
	// due says that a heartbeat has passed since an idle position was last stored.
	due      bool
	nextBeat time.Time
	// deadline is the socket's.
	deadline time.Time
	// doom ends the run once the changes before doomedAt are stored.
	doom     error
	doomedAt pglogrepl.LSN
}

func (s *source) follow(ctx context.Context) error {
	publication := strings.ReplaceAll(identifier(s.publicationName()), "'", "''")
	err := pglogrepl.StartReplication(ctx, s.sender.PgConn, s.committed.Slot, s.committed.Position, pglogrepl.StartReplicationOptions{
		Mode: pglogrepl.LogicalReplication, PluginArgs: []string{"proto_version '1'", "publication_names '" + publication + "'"},
	})
	if err != nil {
		return upstreamError(err)
	}
	// Watching ctx for each message would cost more than reading it.
	defer context.AfterFunc(ctx, func() { _ = s.sender.Conn().Close() })()
	r := &replicator{source: s, changes: s.newChanges(), next: s.committed, nextBeat: time.Now()}
	for err == nil {
		err = r.step(ctx)
	}
	if hasCode(err, types.UndefinedObject) {
		// Before version 18, the upstream fails on a change whose publication is gone.
		return s.errUnpublished()
	}
	return err
}

// step waits for one message, and if that is a change, stores it with those that follow.
func (r *replicator) step(ctx context.Context) error {
	if r.doom != nil && r.committed.Position >= r.doomedAt {
		return r.doom
	}
	// Idle positions are stored too, or the upstream could never remove the log that its other tables write.
	if r.due && !r.open {
		if r.due = false; r.next != r.committed {
			return r.store(ctx, nil)
		}
	}
	change, err := r.receive(ctx, r.nextBeat)
	switch {
	case err != nil || change == nil:
		return err
	case isDescription(change):
		return r.describe(change)
	}
	var interruption error
	err = r.store(ctx, func(in *engine.Intake) error {
		if interruption = r.gather(ctx, in, change); interruption != nil && r.touched {
			return interruption
		}
		// No transaction is half read. Storing the whole ones lets a source whose
		// table has been altered go on from just there, once the stream is altered to match.
		return r.changes.flush(ctx, in)
	})
	return cmp.Or(interruption, err)
}

func isDescription(message []byte) bool {
	return pglogrepl.MessageType(message[0]) == pglogrepl.MessageTypeRelation
}

func (r *replicator) describe(message []byte) error {
	err := r.changes.relation(message)
	if hasCode(err, types.UndefinedColumn) || hasCode(err, types.DatatypeMismatch) {
		return connector.Permanent(err)
	}
	return err
}

// gather applies a change, the rest of its transaction, and the transactions that come soon after.
func (r *replicator) gather(ctx context.Context, in *engine.Intake, change []byte) (err error) {
	began := time.Now()
	for {
		switch {
		case change == nil:
		case isDescription(change):
			err = r.describe(change)
		case pglogrepl.MessageType(change[0]) == pglogrepl.MessageTypeTruncate:
			r.touched, err = true, r.changes.truncate(ctx, in, change)
		default:
			r.touched, err = true, r.changes.apply(ctx, in, change)
		}
		if err != nil {
			return err
		}
		until := r.nextBeat
		if !r.open {
			if age := time.Since(began); age >= longestGroup || age >= shortestGroup && r.sender.Frontend().ReadBufferLen() == 0 {
				return nil
			} else if age < shortestGroup {
				until = began.Add(shortestGroup)
			}
		}
		if change, err = r.receive(ctx, until); err != nil {
			return err
		}
	}
}

// store commits, and only then tells the upstream.
func (r *replicator) store(ctx context.Context, write func(*engine.Intake) error) error {
	if err := r.commit(ctx, &r.next, write); err != nil {
		return err
	}
	return r.report(ctx)
}

func (r *replicator) report(ctx context.Context) error {
	position := r.committed.Position
	r.task.ReportLag(int64(max(r.end, r.next.Position) - position))
	if err := pglogrepl.SendStandbyStatusUpdate(ctx, r.sender.PgConn, pglogrepl.StandbyStatusUpdate{WALWritePosition: position}); err != nil {
		return upstreamError(err)
	}
	return nil
}

func (r *replicator) beat(ctx context.Context) error {
	end, err := r.probe(ctx)
	if err != nil && !connector.IsPermanent(err) {
		return err
	} else if r.doom == nil {
		r.doom, r.doomedAt = err, end
	}
	r.end, r.due, r.nextBeat = end, true, time.Now().Add(heartbeat)
	return r.report(ctx)
}

// receive waits until some time for one message. It returns it, borrowed, if it is a change or a description.
// While messages keep coming the socket's deadline still passes, so it serves as the heartbeat's timer too.
func (r *replicator) receive(ctx context.Context, until time.Time) ([]byte, error) {
	if until != r.deadline {
		if err := r.sender.Conn().SetReadDeadline(until); err != nil {
			return nil, upstreamError(err)
		}
		r.deadline = until
	}
	message, err := r.sender.ReceiveMessage(context.Background())
	switch {
	case pgconn.Timeout(err) && time.Now().Before(r.nextBeat):
		return nil, nil
	case pgconn.Timeout(err):
		return nil, r.beat(ctx)
	case err != nil:
		return nil, upstreamError(err)
	}
	switch message := message.(type) {
	case *pgproto3.NoticeResponse, *pgproto3.ParameterStatus:
		return nil, nil
	case *pgproto3.CopyData:
		return r.take(message.Data)
	default:
		return nil, errUnexpected(message)
	}
}

// take follows the position through one message of the replication protocol.
func (r *replicator) take(data []byte) (change []byte, err error) {
	if len(data) == 0 {
		return nil, errMalformed()
	}
	if data[0] == pglogrepl.PrimaryKeepaliveMessageByteID {
		alive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data[1:])
		if err != nil {
			return nil, errMalformed()
		} else if !r.open {
			r.next.Position = max(r.next.Position, alive.ServerWALEnd)
		}
		// An upstream that is shutting down asks again and again, until all that it sent is confirmed.
		if alive.ReplyRequested {
			r.nextBeat = time.Now()
		}
		return nil, nil
	}
	record, err := pglogrepl.ParseXLogData(data[1:])
	if err != nil || len(record.WALData) == 0 {
		return nil, errMalformed()
	}
	switch message := record.WALData; pglogrepl.MessageType(message[0]) {
	case pglogrepl.MessageTypeBegin:
		var begin pglogrepl.BeginMessage
		r.open, err = true, begin.Decode(message[1:])
		// A commit is stamped before it is logged, so one after the snapshot may have an earlier time.
		r.changes.startTransaction(max(begin.CommitTime.UnixMicro(), r.next.Began), begin.FinalLSN)
	case pglogrepl.MessageTypeCommit:
		var commit pglogrepl.CommitMessage
		if err = commit.Decode(message[1:]); err == nil {
			r.open, r.touched, r.next.Position = false, false, max(r.next.Position, commit.TransactionEndLSN)
		}
	case pglogrepl.MessageTypeRelation, pglogrepl.MessageTypeInsert, pglogrepl.MessageTypeUpdate, pglogrepl.MessageTypeDelete, pglogrepl.MessageTypeTruncate:
		return message, nil
	}
	return nil, err
}
