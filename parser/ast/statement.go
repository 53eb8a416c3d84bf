package ast

// A Statement is one of the pointer types of this package that have this method.
type Statement interface{ statement() }

// A Read is a query whose rows go to the client. With an Emit mode it is continuous.
type Read struct {
	Query *Query
	Emit  Emit
}

// Write is what INSERT, UPDATE and DELETE have in common.
type Write struct {
	With      With
	Table     Name
	Alias     string
	Returning []Target
}

// Insert is INSERT INTO Table [(Columns)] Query. For DEFAULT VALUES, Query is nil.
type Insert struct {
	Write
	Columns    []Ident
	Query      *Query
	OnConflict *OnConflict
	// Recomputes lets VALUES have a value for a generated column, as MariaDB's dumps do. It is computed anew.
	Recomputes bool
	Overriding bool // OVERRIDING SYSTEM VALUE
}

// OnConflict is DO UPDATE or, with no Set, DO NOTHING.
type OnConflict struct {
	At
	Columns    []Ident
	Constraint string
	Set        []Assignment
	Where      Expr
}

// An Assignment is Column = Value, which may be a Default. SET (a, b) = (1, 2) is lowered to two.
type Assignment struct {
	Column Ident
	Value  Expr
}

// Update is UPDATE Table SET Set [FROM From] [WHERE Where].
type Update struct {
	Write
	Set   []Assignment
	From  FromItem
	Where Expr
}

// Delete is DELETE FROM Table [USING Using] [WHERE Where].
type Delete struct {
	Write
	Using FromItem
	Where Expr
}

// Truncate empties tables.
type Truncate struct {
	Tables          []Name
	RestartIdentity bool
}

// CopyFrom is COPY Table [(Columns)] FROM STDIN.
type CopyFrom struct {
	Table   Name
	Columns []Ident
	Options []Option
	// Inline is the data, if a script has it after the statement.
	Inline *string
}

// Flush is FLUSH, or with a Stream, FLUSH STREAM Stream [TO To].
type Flush struct {
	Stream *Name
	To     Expr
}

// Backup is BACKUP TO To.
type Backup struct{ To Expr }

// Explain describes the plan of a *Read or a *CreateQuery or, with no Statement, of the materialized view or sink Name.
type Explain struct {
	Statement Statement
	Kind      ObjectKind
	Name      Name
	// Analyze adds what each node has done. NoTiming leaves out each one's time, and NoSummary that of the whole.
	Analyze, NoTiming, NoSummary bool
}

func (*Read) statement()     {}
func (*Insert) statement()   {}
func (*Update) statement()   {}
func (*Delete) statement()   {}
func (*Truncate) statement() {}
func (*CopyFrom) statement() {}
func (*Backup) statement()   {}
func (*Flush) statement()    {}
func (*Explain) statement()  {}
