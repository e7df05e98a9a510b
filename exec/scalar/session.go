package scalar

import (
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	register("version()", constantText("PostgreSQL 17.0 (Lookback)"))
	register("current_schema()", constantText("public"))
	register("pg_typeof(any)", stateful(func(sig *fn.Signature) factory { return constantText(sig.Args[0].Base().String()) }))
	register("{current_user,session_user}()", ofSession(func(c *call) (string, error) { return c.env.Session.User(), nil }))
	register("current_database()", ofSession(func(c *call) (string, error) { return c.env.Session.Database(), nil }))
	register("pg_backend_pid()", ofSession(func(c *call) (int64, error) { return int64(c.env.Session.ProcessID()), nil }))
	register("current_setting(text, bool?)", ofSession(func(c *call) (string, error) {
		setting, err := c.env.Session.Setting(string(c.args[0].Bytes(c.row)))
		if missingOK := c.intOr(1, 0) != 0; err != nil && missingOK && types.AsError(err).Code == types.UndefinedObject {
			return "", errNull
		}
		return setting, err
	}))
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
