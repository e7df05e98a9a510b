package ast

// CreateSecret is CREATE [OR REPLACE] SECRET Name AS 'Value'.
type CreateSecret struct {
	At
	OrReplace, IfNotExists bool
	Name, Value            string
}

// DropSecret is DROP SECRET.
type DropSecret struct {
	At
	IfExists bool
	Names    []Ident
}

func (*CreateSecret) statement() {}
func (*DropSecret) statement()   {}
