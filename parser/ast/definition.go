package ast

// ObjectKind is what CREATE makes and DROP removes. It is spelled as in a command tag.
type ObjectKind string

// The kinds of object. A SOURCE is a Stream.
const (
	Table            ObjectKind = "TABLE"
	Stream           ObjectKind = "STREAM"
	View             ObjectKind = "VIEW"
	MaterializedView ObjectKind = "MATERIALIZED VIEW"
	Sink             ObjectKind = "SINK"
	Index            ObjectKind = "INDEX"
	Schema           ObjectKind = "SCHEMA"
	Function         ObjectKind = "FUNCTION"
)

// An Option is one name = value of a WITH list or of COPY. The name is in lower case.
// A bare name has the value "true".
type Option struct {
	At
	Name, Value string
}

// A Stored is an expression that the catalog keeps. parser.ParseExpr reads Text back, in the dialect that it was written in.
type Stored struct {
	Expr Expr
	Text string
}

// CreateRelation is CREATE TABLE, CREATE STREAM or CREATE SOURCE.
type CreateRelation struct {
	Kind        ObjectKind // Table or Stream, as written
	Name        Name
	IfNotExists bool
	Columns     []ColumnDef
	Constraints
	Watermark *Watermark
	Options   []Option
	OnCommit  OnCommit
}

// Constraints are a relation's, whether declared on a column or by themselves. A Name may be empty.
type Constraints struct {
	Keys   []Key
	Checks []Check
}

// A Key is PRIMARY KEY or UNIQUE.
type Key struct {
	At
	Name    string
	Columns []Ident
	Primary bool
}

// A Check is CHECK (Condition).
type Check struct {
	Name      string
	Condition Stored
}

// A ColumnDef declares a column. A serial type is lowered to its integer type, NotNull and IdentityByDefault.
type ColumnDef struct {
	Name      Ident
	Type      TypeName
	NotNull   bool
	Default   *Stored
	Generated *Stored
	Identity  Identity
}

// Identity says whether a column numbers its rows by itself.
type Identity string

// The kinds of identity. The empty one is none.
const (
	IdentityByDefault Identity = "by default"
	IdentityAlways    Identity = "always"
	// AutoIncrement is MySQL's: an inserted NULL gets a number too, and numbering goes on after any greater value.
	AutoIncrement Identity = "auto increment"
)

// A Watermark is WATERMARK FOR Column AS Expr.
type Watermark struct {
	Column Ident
	Expr   Expr
}

// CreateQuery is CREATE VIEW, CREATE MATERIALIZED VIEW, CREATE SINK or CREATE TABLE AS.
type CreateQuery struct {
	Kind                   ObjectKind
	Name                   Name
	IfNotExists, OrReplace bool
	Columns                []string
	Options                []Option
	Query                  *Query
	Emit                   Emit
	NoData                 bool
	OnCommit               OnCommit
	// QueryText is the query as written, without EMIT. Parsing it gives a Read.
	QueryText string
}

// CreateIndex is CREATE [UNIQUE] INDEX [Name] ON Table (Columns).
type CreateIndex struct {
	Name                Ident
	Table               Name
	Columns             []IndexColumn
	Unique, IfNotExists bool
}

// An IndexColumn is one column of an index.
type IndexColumn struct {
	Ident
	Descending, NullsFirst bool
}

// CreateSchema makes a schema.
type CreateSchema struct {
	Name        Ident
	IfNotExists bool
	// Owner is that of AUTHORIZATION, if any. The Name may then be empty, and is the role's.
	Owner RoleName
}

// CreateFunction makes a SQL function whose body is one expression, in which a parameter is a ColumnRef
// or a Param. A body written as a SELECT with more than a select list is a SubLink.
type CreateFunction struct {
	Name              Name
	OrReplace, Strict bool
	Params            []FunctionParam
	Returns           TypeName
	Body              Stored
}

// A FunctionParam declares a parameter. Its Name may be empty.
type FunctionParam struct {
	Name string
	Type TypeName
}

// Alter changes an object. It has Add and AddKeys, or NewName, which renames Column if there is one, or else the object.
type Alter struct {
	Kind     ObjectKind
	Name     Name
	IfExists bool
	Add      []AddColumn
	AddKeys  []Key
	Set      []Option
	Column   *Ident
	NewName  *Ident
}

// AddColumn is one ADD COLUMN of an Alter.
type AddColumn struct {
	Column      ColumnDef
	IfNotExists bool
	Constraints
}

// Drop removes objects.
type Drop struct {
	Kind              ObjectKind
	Names             []Name
	IfExists, Cascade bool
	// Params goes with Names in DROP FUNCTION. An entry is nil if no list was written.
	Params [][]TypeName
}

func (*CreateRelation) statement() {}
func (*CreateQuery) statement()    {}
func (*CreateIndex) statement()    {}
func (*CreateSchema) statement()   {}
func (*CreateFunction) statement() {}
func (*Alter) statement()          {}
func (*Drop) statement()           {}
