package fn

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// The types and functions with which clients read PostgreSQL's catalog.
func init() {
	declare(`
		{int2,int4,int8}::oid implicit
		oid::int4 assignment
		oid::int8 assignment preserving
		{=,<>,<,<=,>,>=}(oid, oid) bool
		{name,char}::text implicit preserving
		{text,varchar}::{name,char} assignment
		pg_size_pretty({int8,numeric}) text
	`)
	aggregates.declare("{min,max}(oid) oid")
	for _, line := range Expand(strings.ReplaceAll(serverFunctions, "REFERENCE", "regclass regtype regproc regnamespace regrole")) {
		o := parseOverload(line)
		o.server, o.volatility = true, Volatile
		scalars[o.name] = append(scalars[o.name], o)
	}
}

// serverFunctions need the definitions or the session, so the server computes them.
const serverFunctions = `
	{int2,int4,int8,oid}::$ implicit for REFERENCE
	$::oid implicit for REFERENCE
	$::{int4,int8} assignment for REFERENCE
	{text,varchar,name}::regclass implicit
	{text,varchar,name}::{regtype,regproc,regnamespace,regrole} explicit
	to_$(text) $ for REFERENCE

	format_type(oid, int4) text nonstrict
	pg_get_viewdef({oid,text}, bool?) text
	pg_get_viewdef(oid, int4) text
	pg_get_expr(text, oid, bool?) text
	pg_get_{constraintdef,ruledef,triggerdef}(oid, bool?) text
	pg_get_indexdef(oid, int4?, bool?) text
	pg_get_{partkeydef,statisticsobjdef,statisticsobjdef_columns,function_sqlbody}(oid) text
	pg_get_function_{result,arguments,identity_arguments}(oid) text
	pg_get_serial_sequence(text, text) text
	pg_get_userbyid(oid) name
	pg_{table,type,function,collation}_is_visible(oid) bool
	obj_description(oid, text?) text
	shobj_description(oid, text) text
	col_description(oid, int4) text
	pg_relation_is_publishable(regclass) bool
	pg_partition_ancestors(regclass) setof regclass
	pg_{table,relation,total_relation,indexes}_size(regclass) int8
	pg_{database,tablespace}_size({oid,text}) int8
	pg_tablespace_location(oid) text
	has_{table,any_column,schema,database}_privilege({oid,text}, text) bool
	has_{table,any_column,schema,database}_privilege(text, {oid,text}, text) bool
	pg_has_role({oid,text}, text) bool
	pg_has_role(text, {oid,text}, text) bool

	current_schemas(bool) name[]
	pg_my_temp_schema() oid
	pg_is_other_temp_schema(oid) bool
	pg_is_in_recovery() bool
	pg_encoding_to_char(int4) name
	{pg_client_encoding,getdatabaseencoding}() name
	set_config(text, text, bool) text nonstrict
	pg_sleep(float8) void
	pg_advisory_unlock_all() void

	information_schema._pg_expandarray(int2[]) setof record
	record.x(record) int2
	record.n(record) int4
`

// Declaration describes one overload of a function or an aggregate, as pg_proc lists it.
type Declaration struct {
	Name string
	// Args and Result are names of types, polymorphic ones included.
	Args                          []string
	Result                        string
	Optional                      int
	Volatility                    Volatility
	Aggregate, Strict, ReturnsSet bool
}

// Declarations lists the functions and aggregates that are called by a plain name, in its order.
func Declarations() (all []Declaration) {
	for _, t := range []table{scalars, aggregates} {
		for _, name := range slices.Sorted(maps.Keys(t)) {
			if isOperator(name) || name == CastName || strings.Contains(name, ".") {
				continue
			}
			for _, o := range t[name] {
				d := Declaration{
					Name: name, Result: o.result.String(), Optional: len(o.params) - o.required,
					Volatility: o.volatility, Aggregate: IsAggregate(name), Strict: o.strict, ReturnsSet: o.returnsSet,
				}
				for _, p := range o.params {
					d.Args = append(d.Args, p.String())
				}
				all = append(all, d)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Declaration) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func (p param) String() string {
	for name, poly := range polymorphisms {
		if poly == p.poly {
			return name
		}
	}
	return p.t.String()
}

// ServerOverloads returns the key of each overload whose Signature has Server set.
func ServerOverloads() (keys []string) {
	for _, overloads := range scalars {
		for _, o := range overloads {
			if o.server {
				keys = append(keys, o.key)
			}
		}
	}
	return keys
}

// Category returns the typcategory and typispreferred of pg_type.
func Category(t types.Type) (letter string, isPreferred bool) {
	if t == types.Void || t.Kind == types.KindRecord {
		return "P", false
	}
	letters := [...]string{
		noCategory: "X", boolCategory: "B", numberCategory: "N", stringCategory: "S",
		datetimeCategory: "D", timespanCategory: "T", arrayCategory: "A", internalCategory: "Z", otherCategory: "U",
	}
	return letters[categoryOf(t)], preferred(t) || t == types.OID
}
