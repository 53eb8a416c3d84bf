package ast

// A Statement is one of the pointer types in this file.
type Statement interface{ statement() }

// A Read is a query whose rows go to the client. With an Emit mode it is continuous.
type Read struct {
	Query *Query
	Emit  Emit
}

// ObjectKind is what CREATE makes and DROP removes. It is spelled as in a command tag.
type ObjectKind string

// The kinds of object. A SOURCE is a Stream.
const (
	Table            ObjectKind = "TABLE"
	Stream           ObjectKind = "STREAM"
	View             ObjectKind = "VIEW"
	MaterializedView ObjectKind = "MATERIALIZED VIEW"
	Sink             ObjectKind = "SINK"
)

// An Option is one name = value of a WITH list or of COPY. The name is in lower case.
// A bare name has the value "true".
type Option struct {
	At
	Name, Value string
}

// CreateRelation is CREATE TABLE, CREATE STREAM or CREATE SOURCE.
type CreateRelation struct {
	Kind        ObjectKind // Table or Stream, as written
	Name        Name
	IfNotExists bool
	Columns     []ColumnDef
	PrimaryKey  []Ident // whether declared on a column or on the table
	Watermark   *Watermark
	Options     []Option
}

// A ColumnDef declares a column.
type ColumnDef struct {
	Name    Ident
	Type    TypeName
	NotNull bool
	Default Expr
	// DefaultText is Default as SQL, which parser.ParseExpr reads back.
	DefaultText string
}

// A Watermark is WATERMARK FOR Column AS Expr.
type Watermark struct {
	Column Ident
	Expr   Expr
}

// CreateQuery is CREATE VIEW, CREATE MATERIALIZED VIEW or CREATE SINK.
type CreateQuery struct {
	Kind        ObjectKind
	Name        Name
	IfNotExists bool
	Columns     []string
	Options     []Option
	Query       *Query
	Emit        Emit
	// QueryText is the query as written, without EMIT. Parsing it gives a Read.
	QueryText string
}

// Drop removes objects.
type Drop struct {
	Kind              ObjectKind
	Names             []Name
	IfExists, Cascade bool
}

// Insert is INSERT INTO Table [(Columns)] Query. For DEFAULT VALUES, Query is nil.
type Insert struct {
	Table   Name
	Columns []Ident
	Query   *Query
}

// CopyFrom is COPY Table [(Columns)] FROM STDIN.
type CopyFrom struct {
	Table   Name
	Columns []Ident
	Options []Option
}

// Flush is FLUSH, or with a Stream, FLUSH STREAM Stream [TO To].
type Flush struct {
	Stream *Name
	To     Expr
}

// Set is SET [LOCAL] Name TO Value, or with Reset, SET Name TO DEFAULT and RESET Name.
// The name is in lower case: SET TIME ZONE has "timezone", and RESET ALL has "all".
// The items of a list are joined by ", ".
type Set struct {
	Name, Value  string
	Reset, Local bool
}

// Show is SHOW Name, in lower case. SHOW ALL has "all".
type Show struct{ Name string }

// Explain describes the plan of a *Read or a *CreateQuery.
type Explain struct{ Statement Statement }

// Transaction begins or ends a transaction block.
type Transaction struct {
	Action string // the command tag: "BEGIN", "START TRANSACTION", "COMMIT" or "ROLLBACK"
}

// Deallocate drops the named prepared statement or, if the name is empty, all of them.
type Deallocate struct{ Name string }

func (*Read) statement()           {}
func (*CreateRelation) statement() {}
func (*CreateQuery) statement()    {}
func (*Drop) statement()           {}
func (*Insert) statement()         {}
func (*CopyFrom) statement()       {}
func (*Flush) statement()          {}
func (*Set) statement()            {}
func (*Show) statement()           {}
func (*Explain) statement()        {}
func (*Transaction) statement()    {}
func (*Deallocate) statement()     {}
