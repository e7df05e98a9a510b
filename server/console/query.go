package console

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/lookbackdb/lookback/sql/types"
)

const mostRequestBytes = 4 << 20

type queryRequest struct {
	SQL string `json:"sql"`
}

// queryOnce serves the pages, whose reads share no state and so can run side by side, each on a connection of its own.
func (c *console) queryOnce(r *http.Request, l *login) (any, error) {
	request, err := readJSON[queryRequest](r, mostRequestBytes)
	if err != nil {
		return nil, err
	}
	conn, err := c.connect(r, l.credentials)
	if err != nil {
		return nil, err
	}
	defer conn.close()
	return conn.run(r.Context(), request.SQL), nil
}

// keptConnection serves the SQL box, whose settings, temporary tables and transaction last from one script to the next.
type keptConnection struct {
	*connection
	// inUse is held while a script runs, and for good once the connection is closed.
	inUse        sync.Mutex
	cancelScript atomic.Pointer[context.CancelFunc]
	ended        context.Context
	end          context.CancelFunc
}

func (c *console) openConnection(r *http.Request, l *login) (any, error) {
	conn, err := c.connect(r, l.credentials)
	if err != nil {
		return nil, err
	}
	id, kept := strconv.FormatUint(uint64(conn.wire.PID()), 10), &keptConnection{connection: conn}
	kept.ended, kept.end = context.WithCancel(l.ended)
	l.kept.Store(id, kept)
	context.AfterFunc(kept.ended, func() {
		l.kept.Delete(id)
		kept.inUse.Lock()
		kept.close()
	})
	return map[string]string{"id": id}, nil
}

// onConnection never puts a new connection in the place of one that is gone: what was meant for a transaction would commit.
func onConnection(serve func(*http.Request, *keptConnection) (any, error)) func(*http.Request, *login) (any, error) {
	return func(r *http.Request, l *login) (any, error) {
		kept, found := l.kept.Load(r.PathValue("id"))
		if !found || kept.(*keptConnection).ended.Err() != nil {
			return nil, types.Errorf(types.ConnectionFailure, "the connection has ended, and any transaction was rolled back")
		}
		return serve(r, kept.(*keptConnection))
	}
}

func queryKept(r *http.Request, kept *keptConnection) (any, error) {
	request, err := readJSON[queryRequest](r, mostRequestBytes)
	if err != nil {
		return nil, err
	}
	if !kept.inUse.TryLock() {
		return nil, types.Errorf(types.ObjectInUse, "the connection is running another script")
	}
	defer kept.inUse.Unlock()
	ctx, cancel := context.WithCancel(kept.ended)
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()
	kept.cancelScript.Store(&cancel)
	outcome := kept.run(ctx, request.SQL)
	if kept.wire.IsClosed() {
		kept.end()
	}
	return outcome, nil
}

// cancelKept leaves the script's own request open, to bring back the rows so far.
func cancelKept(_ *http.Request, kept *keptConnection) (any, error) {
	if cancel := kept.cancelScript.Load(); cancel != nil {
		(*cancel)()
	}
	return nil, nil
}

func closeKept(_ *http.Request, kept *keptConnection) (any, error) {
	kept.end()
	return nil, nil
}
