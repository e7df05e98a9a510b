package engine

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// releaseTimeout bounds how long the commit of a DROP waits for another system.
const releaseTimeout = 15 * time.Second

// droppedConnector is one that has made something in another system.
type droppedConnector struct {
	*assignment
	driver Driver
	// stopped is closed when its last run has ended.
	stopped <-chan struct{}
}

// droppedConnectors returns those that will need releasing if the transaction commits.
func (t *transaction) droppedConnectors() (dropped []droppedConnector) {
	if len(t.changes) == 0 {
		return nil
	}
	s := &t.engine.connectors
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, w := range s.workers {
		if t.base.catalog.ByID(id) == nil || t.schema.catalog.ByID(id) != nil {
			continue
		}
		if driver, err := t.engine.driverOf(w.connector.Kind, w.connector.Connector.System); err == nil && driver.Release != nil {
			dropped = append(dropped, droppedConnector{w.assignment, driver, w.stopped})
		}
	}
	return dropped
}

// releaseConnector follows the commit, so it can only warn. It goes on if the client has gone.
func (s *session) releaseConnector(d droppedConnector) {
	ctx, cancel := context.WithTimeout(s.engine.open, releaseTimeout)
	defer cancel()
	select {
	case <-d.stopped:
	case <-ctx.Done():
	}
	definition := d.connector.Connector
	if err := d.driver.Release(ctx, connector.NewOptions(definition.Options, d.secrets), definition.Initial); err != nil {
		s.engine.logger.Warn("a dropped connector left something behind", string(d.connector.Kind), d.connector.Name, "error", connector.Describe(err))
		s.warn(types.AsError(err))
	}
}
