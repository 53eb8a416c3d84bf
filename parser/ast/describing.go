package ast

// Comment is COMMENT ON an object or, if Column or Constraint is set, that part of a relation.
type Comment struct {
	Kind               ObjectKind
	Name               Name
	Params             []TypeName // of a function; nil if no list was written
	Column, Constraint string
	Text               string // empty to remove the comment
}

// ShowCreate gives the definition of an object. With no Kind, that is a relation.
type ShowCreate struct {
	Kind ObjectKind
	Name Name
}

func (*Comment) statement()    {}
func (*ShowCreate) statement() {}
