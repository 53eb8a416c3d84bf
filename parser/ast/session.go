package ast

// TemporarySchema stands for the session's own schema. CREATE TEMPORARY is lowered to a name in it.
const TemporarySchema = "pg_temp"

// OnCommit says what becomes of a temporary table at the end of each transaction.
type OnCommit string

// The choices. The empty one is not written, and preserves.
const (
	PreserveRows OnCommit = "PRESERVE_ROWS"
	DeleteRows   OnCommit = "DELETE_ROWS"
	DropTable    OnCommit = "DROP"
)

// Set is SET [LOCAL] Name TO Value, or with Reset, RESET Name and, with ToDefault too, SET Name TO DEFAULT.
// The name is in lower case: SET TIME ZONE has "timezone", and RESET ALL has "all".
// The items of a list are joined by ", ".
type Set struct {
	Name, Value             string
	Reset, ToDefault, Local bool
}

// Show is SHOW Name, in lower case. SHOW ALL has "all".
type Show struct{ Name string }

// Transaction begins or ends a transaction block.
type Transaction struct {
	Action string // the command tag: "BEGIN", "START TRANSACTION", "COMMIT" or "ROLLBACK"
	Modes  []Mode
	Chain  bool
}

// A Mode is a characteristic of a transaction, as the setting that holds it: transaction_isolation,
// transaction_read_only or transaction_deferrable.
type Mode struct{ Setting, Value string }

// SetTransaction is SET TRANSACTION or, with Session, SET SESSION CHARACTERISTICS AS TRANSACTION.
type SetTransaction struct {
	Modes   []Mode
	Session bool
}

// Savepoint makes one, releases one or goes back to one.
type Savepoint struct {
	Action string // the command tag: "SAVEPOINT", "RELEASE" or "ROLLBACK"
	Name   string
}

// Prepare is PREPARE Name [(Params)] AS Statement.
type Prepare struct {
	Name      string
	Params    []TypeName
	Statement Statement
}

// Execute is EXECUTE Name [(Args)].
type Execute struct {
	Name string
	Args []Expr
}

// Deallocate drops the named prepared statement or, if the name is empty, all of them.
type Deallocate struct{ Name string }

// Discard is DISCARD What: "ALL", "PLANS", "SEQUENCES" or "TEMP".
type Discard struct{ What string }

// Unlisten is UNLISTEN, of any channel.
type Unlisten struct{}

func (*Set) statement()            {}
func (*Show) statement()           {}
func (*Transaction) statement()    {}
func (*SetTransaction) statement() {}
func (*Savepoint) statement()      {}
func (*Prepare) statement()        {}
func (*Execute) statement()        {}
func (*Deallocate) statement()     {}
func (*Discard) statement()        {}
func (*Unlisten) statement()       {}
