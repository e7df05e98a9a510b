package fn

import "github.com/lookbackdb/lookback/sql/types"

func init() {
	declare(`
		version() text
		pg_typeof(any) regtype nonstrict
		{current_user,session_user,current_database,current_schema}() text volatile
		current_setting(text, bool?) text volatile
		pg_backend_pid() int4 volatile
		pg_{cancel,terminate}_backend(int4) bool volatile
	`)
	forms["pg_typeof"] = func(name string, args []types.Type) (*Signature, error) {
		sig, err := scalars.resolve(name, args)
		if err == nil {
			sig.Args[0] = args[0] // an untyped argument stays so
		}
		return sig, err
	}
}
