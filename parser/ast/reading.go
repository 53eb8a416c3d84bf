package ast

// Subscribe is SUBSCRIBE TO Relation [AFTER After] [WITH (Options)].
type Subscribe struct {
	Relation Name
	After    Expr
	Options  []Option
}

// CopyTo is COPY (Source) TO STDOUT or, with no Source, COPY Table [(Columns)] TO STDOUT.
type CopyTo struct {
	Source  Statement
	Table   Name
	Columns []Ident
	Options []Option
}

// Declare is DECLARE Cursor [BINARY] [SCROLL] CURSOR [WITH HOLD] FOR Source, which is a *Read or a *Subscribe.
type Declare struct {
	Cursor               string
	Hold, Scroll, Binary bool
	Source               Statement
}

// Fetch is FETCH or MOVE. For ALL, Count is the greatest there is, and for LAST it is -1.
type Fetch struct {
	Cursor    string
	Move      bool
	Direction Direction
	Count     int64
}

// A Direction says how a Fetch counts.
type Direction string

// The directions.
const (
	Forward  Direction = "FORWARD"
	Backward Direction = "BACKWARD"
	Absolute Direction = "ABSOLUTE"
	Relative Direction = "RELATIVE"
)

// Close closes the named cursor or, if the name is empty, all of them.
type Close struct{ Cursor string }

func (*Subscribe) statement() {}
func (*CopyTo) statement()    {}
func (*Declare) statement()   {}
func (*Fetch) statement()     {}
func (*Close) statement()     {}
