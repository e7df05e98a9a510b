package ast

// Apply is APPLY [(PLAN, DROP, RECREATE)] 'name' AS 'text', ...
type Apply struct {
	At
	Plan, Drop, Recreate bool
	Files                []File
}

// File is a text of definitions, with the name by which errors call it.
type File struct{ Name, Text string }

func (*Apply) statement() {}
