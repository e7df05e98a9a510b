package ast

// CreateIndex is CREATE INDEX, for an index on columns that is not unique.
type CreateIndex struct {
	At
	Table   Name
	Columns []Ident
}

// DropIndex is DROP INDEX.
type DropIndex struct{ At }

func (*CreateIndex) statement() {}
func (*DropIndex) statement()   {}
