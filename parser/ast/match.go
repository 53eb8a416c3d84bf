package ast

// A Match is Input MATCH_RECOGNIZE (...), with one row per match.
type Match struct {
	At
	Input       FromItem // a *TableRef or *Subquery
	InputAlias  Alias
	PartitionBy []*ColumnRef
	OrderBy     []Order // of columns; never empty
	Measures    []Target
	// SkipTo is "" for PAST LAST ROW, "next row", or else "first" or "last", of the SkipVariable.
	SkipTo       string
	SkipVariable Ident
	Pattern      *Pattern
	Within       Expr
	Define       []Definition
	Alias        Alias
}

func (*Match) fromItem() {}

// A Definition is the condition of a pattern's variable.
type Definition struct {
	Variable  Ident
	Condition Expr
}

// A Pattern is a row pattern, or a part of one.
type Pattern struct {
	Kind      string // "one", of the Variable; or "sequence", "choice" or "repeat", of the Parts
	Variable  Ident
	Parts     []*Pattern
	Min, Max  int // Max is -1 for no limit
	Reluctant bool
}
