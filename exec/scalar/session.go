package scalar

import (
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("version()", constantText("PostgreSQL 17.0 (Lookback)"))
	register("current_schema()", constantText("public"))
	register("pg_typeof(any)", perRow(func(c *call) error {
		t := c.sig.Args[0].Base()
		c.out.AppendReference(t.OID(), t.String())
		return nil
	}))
	register("{current_user,session_user}()", ofSession(func(c *call) (string, error) { return c.env.Session.User(), nil }))
	register("current_database()", ofSession(func(c *call) (string, error) { return c.env.Session.Database(), nil }))
	register("pg_backend_pid()", ofSession(func(c *call) (int64, error) { return int64(c.env.Session.ProcessID()), nil }))
	register("pg_cancel_backend(int4)", signal(false))
	register("pg_terminate_backend(int4)", signal(true))
	register("current_setting(text, bool?)", ofSession(func(c *call) (string, error) {
		setting, err := c.env.Session.Setting(string(c.args[0].Bytes(c.row)))
		if missingOK := c.intOr(1, 0) != 0; err != nil && missingOK && types.AsError(err).Code == types.UndefinedObject {
			return "", errNull
		}
		return setting, err
	}))
}

// Signaller is a Session that can reach others.
type Signaller interface {
	// Signal cancels another session's statement or ends the session, and reports whether there is one.
	Signal(processID int32, terminate bool) (bool, error)
}

func signal(terminate bool) factory {
	return nullary(func(c *call) (bool, error) {
		if session, ok := c.env.Session.(Signaller); ok {
			return session.Signal(int32(c.args[0].Ints[c.row]), terminate)
		}
		return false, types.Unsupported(c.sig.Name + "() outside a session")
	})
}

func constantText(text string) factory {
	return nullary(func(*call) (string, error) { return text, nil })
}

func ofSession[R value](f func(*call) (R, error)) factory {
	return nullary(func(c *call) (none R, _ error) {
		if c.env.Session == nil {
			return none, types.Unsupported(c.sig.Name + "() outside a session")
		}
		return f(c)
	})
}
