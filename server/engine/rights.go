package engine

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// access is who a session is and what it may do.
//
// Rights come from the latest commit, whatever snapshot the transaction reads. They are checked
// while a statement is planned, and a plan is used only under the schema whose rights it passed.
// So running a plan again costs one comparison of pointers.
type access struct {
	// role is 0 for a user with no role, who was let in as a superuser before any password was set.
	role catalog.ID
	// rights were worked out from rightsFrom. dropped says that the role was no longer there.
	rights     catalog.Rights
	rightsFrom *schema
	dropped    bool
}

func (s *session) refreshRights(latest *storage.Snapshot) {
	current := schemaOf(latest)
	if current == s.rightsFrom {
		return
	}
	s.access = access{role: s.role, rightsFrom: current}
	switch role := current.catalog.RoleByID(s.role); {
	case s.role == 0:
		s.rights.Superuser = true
	case role == nil:
		s.dropped = true
	default:
		s.rights = current.catalog.RightsOf(role)
	}
	s.rights.Owner, s.transaction.discreet = s.owner, !s.rights.Superuser
}

// checkStatement refuses the kinds of statement that are not the role's to run. Which relations it may use is checkPrivilege's concern.
func (s *session) checkStatement(node ast.Statement) error {
	switch {
	case s.dropped && !endsTransaction(node):
		return types.Errorf(types.InvalidAuthorization, "role %q has been dropped", s.user)
	case s.rights.Superuser || s.isForAnyRole(node):
		return nil
	}
	return types.Errorf(types.InsufficientPrivilege, "permission denied: only a superuser can run this statement")
}

// isForAnyRole lists what is allowed, so that a new kind of statement is for superusers until it is added here.
func (s *session) isForAnyRole(node ast.Statement) bool {
	switch node := node.(type) {
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.Truncate, *ast.CreateIndex,
		*ast.Begin, *ast.Commit, *ast.Rollback, *ast.Savepoint, *ast.Release, *ast.RollbackTo, *ast.SetTransaction,
		*ast.Set, *ast.Show, *ast.Reset, *ast.Discard, *ast.Unlisten, *ast.ShowCreate,
		*ast.Subscribe, *ast.Declare, *ast.Fetch, *ast.Close, *ast.Prepare, *ast.Execute, *ast.Deallocate:
		return true
	case *ast.Copy:
		return node.Table != nil || node.Query != nil || node.Subscribe != nil
	case *ast.Explain:
		return s.isForAnyRole(node.Statement)
	case *ast.CreateTable:
		return isTemporary(node.Name, node.Temporary)
	case *ast.CreateTableAs:
		return isTemporary(node.Name, node.Temporary)
	case *ast.Drop:
		return node.Kind == ast.TableObject
	case *ast.Alter:
		return node.Kind == ast.TableObject
	case *ast.Vacuum:
		return node.AnalyzeOnly
	case *ast.AlterRole:
		return s.nameOfRole(node.Name) == s.user && node.Login == nil && node.Superuser == nil
	}
	return false
}

func (s *session) privilegesOn(relation *catalog.Relation) catalog.Privileges {
	// An old snapshot may have a relation whose name, and so whose grants, another has taken.
	if !s.rights.Superuser && relation.Owner == 0 && s.rightsFrom.catalog.ByID(relation.ID) == nil {
		return 0
	}
	return s.rights.On(relation)
}

// checkPrivilege requires any one of the privileges.
func (s *session) checkPrivilege(relation *catalog.Relation, privileges catalog.Privileges) error {
	if s.privilegesOn(relation)&privileges == 0 {
		return types.Errorf(types.InsufficientPrivilege, "permission denied for %s %s", relation.Kind, relation.Name)
	}
	return nil
}

// visibleKeys limits lookback.rejected, whose key is a stream's name, to the streams that the role may read.
func (s *session) visibleKeys(relation *catalog.Relation) (names *types.Vector, limited bool) {
	if relation.ID != system.RejectedID || s.rights.Superuser {
		return nil, false
	}
	names = types.NewVector(types.Text)
	for _, r := range s.catalog().Relations() {
		if r.Kind == catalog.Stream && !r.System && s.privilegesOn(r)&catalog.Select != 0 {
			names.AppendString(r.Name)
		}
	}
	return names, true
}

// withoutValues restates the error of a bad row for a role that may not read the values which it quotes.
func withoutValues(err error) error {
	if !maintain.IsBadRow(err) {
		return err
	}
	return types.Errorf(types.AsError(err).Code, "a row violates a constraint, or a materialized view cannot be computed from it").
		WithDetail("The cause is not shown, since it may quote rows that this role cannot read.")
}
