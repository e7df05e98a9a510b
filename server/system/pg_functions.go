package system

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// call is one row's call of a function that the server computes.
type call struct {
	*directory
	ctx  context.Context
	sig  *fn.Signature
	args []*types.Vector
	row  int
	out  *types.Vector
}

func (c *call) null(arg int) bool     { return c.args[arg].IsNull(c.row) }
func (c *call) text(arg int) string   { return string(c.args[arg].Bytes(c.row)) }
func (c *call) integer(arg int) int64 { return c.args[arg].Ints[c.row] }
func (c *call) oid(arg int) uint32    { return c.args[arg].ObjectID(c.row) }

// flag reads an optional argument.
func (c *call) flag(arg int) bool { return arg < len(c.args) && c.integer(arg) != 0 }

// class returns the relation that an argument gives by OID, or nil, or by name.
func (c *call) class(arg int) (*class, error) {
	if c.sig.Args[arg] != types.Text {
		return c.classWith(c.oid(arg)), nil
	}
	oid, err := c.oidOf(types.RegClass, c.text(arg))
	return c.classWith(oid), err
}

// A function appends its result to c.out. If it appends nothing, the result is NULL or the empty set.
type function func(c *call) error

// Function returns the way to compute a function whose signature has Server set.
func Function(ctx context.Context, sig *fn.Signature, state *State) scalar.ServerFunction {
	c, f := &call{directory: newDirectory(state), ctx: ctx, sig: sig}, functions[sig.Name]
	return func(args []*types.Vector, row int, out *types.Vector) error {
		c.args, c.row, c.out = args, row, out
		before := out.Len()
		err := f(c)
		if err == nil && out.Len() == before && !sig.ReturnsSet {
			out.AppendNull()
		}
		return err
	}
}

// functions has those that sql/fn declares for the server, by name.
var functions = byName(map[string]function{
	fn.CastName + " " + fn.AssignName:        castReference,
	"to_reg{class,type,proc,namespace,role}": toReference,

	"format_type":          ofText(formatType),
	"pg_get_expr":          ofText(func(c *call) string { return c.text(0) }),
	"pg_get_constraintdef": ofText(constraintDefinition),
	"pg_get_viewdef": ofClass(func(c *call, view *class) {
		if view.Query != "" {
			c.out.AppendString(" " + view.Query + ";")
		}
	}),
	"pg_get_function_{result,arguments,identity_arguments}": ofText(describeProc),
	"pg_get_userbyid": ofText(func(c *call) string {
		return cmp.Or(c.roles().byOID(c.oid(0)).Name, "unknown (OID="+digits(c.oid(0))+")")
	}),
	// No OID is that of an index, a rule, a trigger, a sequence or a partition.
	"pg_get_{indexdef,ruledef,triggerdef,partkeydef,statisticsobjdef,statisticsobjdef_columns,function_sqlbody,serial_sequence}": nothing,
	"pg_partition_ancestors shobj_description": nothing,

	"pg_table_is_visible":    ofClass(func(c *call, r *class) { c.out.AppendBool(c.isVisible(r)) }),
	"pg_type_is_visible":     trueIf(func(c *call) bool { return typeName(c.oid(0), -1) != "" }),
	"pg_function_is_visible": trueIf(func(c *call) bool { return procByOID(c.oid(0)) != nil }),
	"pg_collation_is_visible": trueIf(func(c *call) bool {
		return slices.ContainsFunc(collationRows(c.directory), func(r row) bool { return r["oid"] == digits(c.oid(0)) })
	}),
	"obj_description": ofClass(func(c *call, r *class) {
		if r.Comment != "" && (len(c.args) == 1 || c.text(1) == "pg_class") {
			c.out.AppendString(r.Comment)
		}
	}),
	"col_description": ofClass(func(c *call, r *class) {
		if i := int(c.integer(1)) - 1; i >= 0 && i < len(r.Columns) && r.Columns[i].Comment != "" {
			c.out.AppendString(r.Columns[i].Comment)
		}
	}),
	"pg_relation_is_publishable":              ofClass(func(c *call, _ *class) { c.out.AppendBool(false) }),
	"pg_{table,relation,total_relation}_size": ofClass(func(c *call, r *class) { c.out.AppendInt(c.bytes(r)) }),
	"pg_indexes_size":                         ofClass(func(c *call, _ *class) { c.out.AppendInt(0) }),
	"pg_{database,tablespace}_size":           totalSize,
	"has_{table,any_column}_privilege":        hasTablePrivilege,
	"has_{schema,database}_privilege":         hasOtherPrivilege,
	"pg_has_role":                             hasRole,

	"current_schemas": currentSchemas,
	"pg_my_temp_schema": func(c *call) error {
		oid, _ := c.schemaNamed(temporarySchema) // 0 if there is none
		c.out.AppendInt(int64(oid))
		return nil
	},
	"pg_is_{other_temp_schema,in_recovery}":  func(c *call) error { c.out.AppendBool(false); return nil },
	"pg_encoding_to_char":                    encodingName,
	"pg_client_encoding getdatabaseencoding": ofText(func(*call) string { return "UTF8" }),
	"set_config":                             setConfig,
	"pg_sleep":                               sleep,
	// There is no advisory lock to release, and the one tablespace has no location of its own.
	"pg_advisory_unlock_all pg_tablespace_location": func(c *call) error { c.out.AppendString(""); return nil },

	"information_schema._pg_expandarray": func(c *call) error {
		elements := types.NewVector(types.Int2)
		types.AppendElements(elements, c.args[0].Bytes(c.row))
		if slices.Contains(elements.Nulls, true) {
			return types.Unsupported("a NULL in the array given to _pg_expandarray")
		}
		for i, x := range elements.Ints {
			c.out.AppendRecord(x, int64(i+1))
		}
		return nil
	},
	"record.{x,n}": func(c *call) error {
		field, n := c.args[0].Record(c.row)
		if c.sig.Name == "record.n" {
			field = n
		}
		c.out.AppendInt(field)
		return nil
	},
})

// byName files each function under every name that its key stands for.
func byName(groups map[string]function) map[string]function {
	all := map[string]function{}
	for names, f := range groups {
		for _, name := range fn.Expand(strings.ReplaceAll(names, " ", "\n")) {
			all[name] = f
		}
	}
	return all
}

func nothing(*call) error { return nil }

// ofText gives NULL for the empty text.
func ofText(f func(*call) string) function {
	return func(c *call) error {
		if text := f(c); text != "" {
			c.out.AppendString(text)
		}
		return nil
	}
}

// ofClass gives NULL unless the first argument is a relation.
func ofClass(f func(*call, *class)) function {
	return func(c *call) error {
		r, err := c.class(0)
		if r != nil {
			f(c, r)
		}
		return err
	}
}

// trueIf gives true or NULL.
func trueIf(test func(*call) bool) function {
	return func(c *call) error {
		if test(c) {
			c.out.AppendBool(true)
		}
		return nil
	}
}

func formatType(c *call) string {
	switch {
	case c.null(0):
		return ""
	case c.oid(0) == 0:
		return "-"
	case c.null(1):
		return cmp.Or(typeName(c.oid(0), -1), "???")
	}
	return cmp.Or(typeName(c.oid(0), int32(c.integer(1))), "???")
}

func constraintDefinition(c *call) string {
	switch k, found := c.allChecks()[c.oid(0)]; {
	case !found:
		return ""
	case c.flag(1):
		return "CHECK (" + k.Condition + ")"
	default:
		return "CHECK ((" + k.Condition + "))"
	}
}

func describeProc(c *call) string {
	switch p := procByOID(c.oid(0)); {
	case p == nil:
		return ""
	case c.sig.Name != "pg_get_function_result":
		c.out.AppendString(strings.Join(p.Args, ", "))
		return ""
	case p.ReturnsSet:
		return "SETOF " + p.Result
	default:
		return p.Result
	}
}

func totalSize(c *call) error {
	var size int64
	for _, r := range c.classes() {
		size += c.bytes(r)
	}
	c.out.AppendInt(size)
	return nil
}

func currentSchemas(c *call) error {
	names := []string{publicSchema}
	if c.flag(0) {
		if names = []string{catalogSchema, publicSchema}; c.hasTemporarySchema() {
			names = slices.Insert(names, 0, temporarySchema)
		}
	}
	c.out.AppendRow(textArray(names), 0)
	return nil
}

func encodingName(c *call) error {
	const utf8 = 6
	if c.integer(0) != utf8 {
		return types.Unsupported("an encoding other than UTF8")
	}
	c.out.AppendString("UTF8")
	return nil
}

func setConfig(c *call) error {
	if c.null(0) {
		return types.Errorf(types.NullValueNotAllowed, "SET requires parameter name")
	}
	var value *string
	if !c.null(1) {
		value = new(c.text(1))
	}
	now, err := c.Session.SetConfig(c.text(0), value, c.flag(2))
	c.out.AppendString(now)
	return err
}

func sleep(c *call) error {
	const longest = math.MaxInt64 / 2
	if seconds := c.args[0].Floats[c.row]; seconds > 0 {
		select {
		case <-time.After(time.Duration(min(seconds*1e9, longest))):
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		}
	}
	c.out.AppendString("")
	return nil
}
