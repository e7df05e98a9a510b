package ast

// Alter is ALTER STREAM or ALTER TABLE.
type Alter struct {
	At
	Kind     ObjectKind
	Name     Name
	IfExists bool
	Changes  []Change
}

// Change is one of the changes in an Alter.
type Change interface {
	Node
	change()
}

// AddColumn is ADD COLUMN.
type AddColumn struct {
	ColumnDef
	Checks      []Check
	IfNotExists bool
}

// DropColumn is DROP COLUMN.
type DropColumn struct {
	At
	Name              string
	IfExists, Cascade bool
}

// RenameColumn is RENAME COLUMN.
type RenameColumn struct {
	At
	From, To string
}

// RetypeColumn is ALTER COLUMN ... TYPE.
type RetypeColumn struct {
	At
	Name string
	Type TypeName
}

// SetDefault is ALTER COLUMN ... SET DEFAULT or, with no Default, DROP DEFAULT.
type SetDefault struct {
	At
	Name    string
	Default *SourceExpr
}

// SetNotNull is ALTER COLUMN ... SET NOT NULL or DROP NOT NULL.
type SetNotNull struct {
	At
	Name    string
	NotNull bool
}

// AddCheck is ADD [CONSTRAINT name] CHECK.
type AddCheck struct{ Check }

// DropCheck is DROP CONSTRAINT.
type DropCheck struct {
	At
	Name     string
	IfExists bool
}

// SetOptions is SET (name = value, ...) or RESET (name, ...).
type SetOptions struct {
	At
	Options []Option
	Reset   bool
}

func (*AddColumn) change()    {}
func (*DropColumn) change()   {}
func (*RenameColumn) change() {}
func (*RetypeColumn) change() {}
func (*SetDefault) change()   {}
func (*SetNotNull) change()   {}
func (*AddCheck) change()     {}
func (*DropCheck) change()    {}
func (*SetOptions) change()   {}
