package console

import (
	"context"
	"crypto/rand"
	"hash/crc32"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	// idleLimit ends a login whose pages have sent nothing.
	idleLimit = time.Hour
	// mostLogins bounds memory. One more ends the login that has been idle longest.
	mostLogins     = 1000
	mostLoginBytes = 8 << 10
)

type credentials struct {
	User     string `json:"user"`
	Password string `json:"password"`
}

// login stands for credentials that the wire has accepted. It grants nothing: each connection presents them again.
// Its token travels in a header, since a cookie would go to every port of the host, and with other sites' requests.
type login struct {
	credentials
	token string
	// kept maps the process ID of each connection that outlasts a request, as text, to its *keptConnection.
	kept sync.Map
	// ended is cancelled with the login, which closes those connections.
	ended context.Context
	end   context.CancelFunc
	// idle and usedAt are guarded by logins.mu.
	idle   *time.Timer
	usedAt time.Time
}

type logins struct {
	mu      sync.Mutex
	byToken map[string]*login
	// turns makes each address try one password at a time, so that it sits out the wire's pause after a wrong one.
	turns [64]sync.Mutex
}

func (all *logins) add(given credentials) *login {
	l := &login{credentials: given, token: rand.Text(), usedAt: time.Now()}
	l.ended, l.end = context.WithCancel(context.Background())
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byToken) >= mostLogins {
		oldest := l
		for _, other := range all.byToken {
			if oldest == l || other.usedAt.Before(oldest.usedAt) {
				oldest = other
			}
		}
		all.removeLocked(oldest)
	}
	l.idle = time.AfterFunc(idleLimit, func() { all.remove(l) })
	all.byToken[l.token] = l
	return l
}

func (all *logins) use(token string) *login {
	all.mu.Lock()
	defer all.mu.Unlock()
	l := all.byToken[token]
	if l != nil {
		l.usedAt = time.Now()
		l.idle.Reset(idleLimit)
	}
	return l
}

func (all *logins) remove(l *login) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.removeLocked(l)
}

func (all *logins) removeLocked(l *login) {
	delete(all.byToken, l.token)
	l.idle.Stop()
	l.end()
}

func (c *console) describeLogin(*http.Request) (any, error) {
	return map[string]bool{"passwords": c.RequiresPasswords()}, nil
}

func (c *console) logIn(r *http.Request) (any, error) {
	given, err := readJSON[credentials](r, mostLoginBytes)
	if err != nil {
		return nil, err
	}
	// A NUL would end the name early in the start-up packet.
	if err := types.CheckText([]byte(given.User)); err != nil {
		return nil, err
	}
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	turn := &c.logins.turns[crc32.ChecksumIEEE([]byte(address))%uint32(len(c.logins.turns))]
	turn.Lock()
	defer turn.Unlock()
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	conn, err := c.connect(r, given)
	if err != nil {
		return nil, err
	}
	conn.close()
	return map[string]string{"token": c.logins.add(given).token}, nil
}

func (c *console) logOut(_ *http.Request, l *login) (any, error) {
	c.logins.remove(l)
	return nil, nil
}

// loggedIn gives an endpoint the request's login, and ends that if the wire no longer accepts it.
func (c *console) loggedIn(serve func(*http.Request, *login) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		l := c.logins.use(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if l == nil {
			return nil, types.Errorf(types.InvalidAuthorization, "you are not logged in")
		}
		reply, err := serve(r, l)
		if err != nil && complaintOf(err).status() == http.StatusUnauthorized {
			c.logins.remove(l)
		}
		return reply, err
	}
}
