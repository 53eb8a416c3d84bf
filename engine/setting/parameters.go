package setting

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
)

// The exact names of the parameters that the engine reads.
const (
	ApplicationName          = "application_name"
	Deferrable               = "transaction_deferrable"
	Dialect                  = parser.DialectSetting
	IdleInTransactionTimeout = "idle_in_transaction_session_timeout"
	IdleSessionTimeout       = "idle_session_timeout"
	Isolation                = "transaction_isolation"
	IsSuperuser              = "is_superuser"
	LockTimeout              = "lock_timeout"
	MatviewsListed           = "information_schema_matviews"
	MinMessages              = "client_min_messages"
	ReadOnly                 = "transaction_read_only"
	Role                     = "role"
	SearchPath               = "search_path"
	StatementTimeout         = "statement_timeout"
	TimeZone                 = "TimeZone"
	TransactionTimeout       = "transaction_timeout"
	User                     = "session_authorization"

	conformingStrings = "standard_conforming_strings"
)

// RepeatableRead is a value of Isolation.
const RepeatableRead = "repeatable read"

// NoRole is the value of Role until it is set.
const NoRole = "none"

// Modes last for one transaction. Each starts from the parameter that has DefaultPrefix before its name.
var Modes = []string{Isolation, ReadOnly, Deferrable}

// DefaultPrefix goes with Modes.
const DefaultPrefix = "default_"

// IsMode reports whether an exact name is one of Modes.
func IsMode(name string) bool { return slices.Contains(Modes, name) }

// A Parameter is something that SHOW gives.
type Parameter struct {
	Name, Default string
	Domain
	// reported says that the client is told of each change.
	reported    bool
	Description string
}

const (
	reported = true
	quiet    = false
	noEffect = "Has no effect here. Dumps and drivers set it."
)

var (
	isolation = choice("read committed", "read uncommitted", RepeatableRead).lacking("serializable")
	locale    = onlyText("C")
)

// parameters are in the order of SHOW ALL.
var parameters = []*Parameter{
	{ApplicationName, "", text, reported, "What the client calls itself in pg_stat_activity."},
	{"bytea_output", "hex", choice("hex").lacking("escape"), quiet, "The text form of bytea."},
	{"check_function_bodies", "on", boolean, quiet, noEffect},
	{"client_encoding", "UTF8", textBy(acceptEncoding), reported, "The encoding of the client's text."},
	{MinMessages, "notice", choice("debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"), quiet, "The least grave messages that the client is sent."},
	{"DateStyle", "ISO, MDY", textBy(acceptDateStyle), reported, "The text form of dates."},
	{"default_table_access_method", "heap", onlyText("heap"), quiet, noEffect},
	{"default_tablespace", "", onlyText(""), quiet, noEffect},
	{DefaultPrefix + Deferrable, "off", boolean, quiet, "The transaction_deferrable of each new transaction."},
	{DefaultPrefix + Isolation, "read committed", isolation, quiet, "The transaction_isolation of each new transaction."},
	{DefaultPrefix + ReadOnly, "off", boolean, reported, "The transaction_read_only of each new transaction."},
	{"escape_string_warning", "on", boolean, quiet, noEffect},
	{"extra_float_digits", "1", Domain{Type: "integer", accept: only("1", "2", "3")}, quiet, "Floats are always shown with the fewest digits that are exact."},
	{IdleInTransactionTimeout, "0", timeout, quiet, "Ends a session that has waited this long for its client, inside a transaction."},
	{IdleSessionTimeout, "0", timeout, quiet, "Ends a session that has waited this long for its client, outside a transaction."},
	{"in_hot_standby", "off", fixed("bool"), reported, "Whether the server is a replica."},
	{MatviewsListed, "on", boolean, quiet, "Whether information_schema has materialized views, which PostgreSQL's does not."},
	{"integer_datetimes", "on", fixed("bool"), reported, "Whether times are whole microseconds."},
	{"IntervalStyle", "postgres", choice("postgres").lacking("postgres_verbose", "sql_standard", "iso_8601"), reported, "The text form of intervals."},
	{IsSuperuser, "on", fixed("bool"), reported, "Whether the user is an administrator."},
	{"jit", "off", boolean, quiet, noEffect},
	{"lc_collate", "C", fixed("string"), quiet, "The order of text."},
	{"lc_ctype", "C", fixed("string"), quiet, "The classes of characters."},
	{"lc_messages", "C", locale, quiet, "The language of messages."},
	{"lc_monetary", "C", locale, quiet, "The locale of amounts of money."},
	{"lc_numeric", "C", locale, quiet, "The locale of numbers."},
	{"lc_time", "C", locale, quiet, "The locale of the names of days and months."},
	{LockTimeout, "0", timeout, quiet, "Fails a statement that has waited this long for rows or for an advisory lock."},
	{"max_identifier_length", "63", fixed("integer"), quiet, "The most bytes in a name."},
	{"max_index_keys", "32", fixed("integer"), quiet, "How many columns of an index a client should expect."},
	{"password_encryption", "scram-sha-256", choice("scram-sha-256").lacking("md5"), quiet, "How passwords are stored."},
	{Role, NoRole, fixed("string"), quiet, "The role that SET ROLE has chosen."},
	{"row_security", "on", boolean, quiet, noEffect},
	{SearchPath, `"$user", public`, textBy(acceptSearchPath), reported, "The schemas in which a name with none is looked for."},
	{"server_encoding", "UTF8", fixed("string"), reported, "The encoding of stored text."},
	{"server_version", "18.0", fixed("string"), reported, "The version of PostgreSQL whose behaviour the server follows."},
	{"server_version_num", "180000", fixed("integer"), quiet, "server_version as one number."},
	{User, "", fixed("string"), reported, "The session's user."},
	{Dialect, string(lexer.Postgres), choice(string(lexer.Postgres), string(lexer.MySQL)), quiet, "The grammar in which statements are read."},
	{conformingStrings, "on", Domain{Type: "bool", accept: acceptOnlyOn}, reported, "Whether a backslash in a string is an ordinary character."},
	{bind.StartFrom, "earliest", choice("earliest", "now"), quiet, "Where a continuous query starts to read."},
	{StatementTimeout, "0", timeout, quiet, "Cancels a statement that has run this long."},
	{"synchronous_commit", "on", choice("local", "remote_write", "remote_apply", "on", "off"), quiet, "Has no effect here: every commit waits for the disk."},
	{TimeZone, "UTC", textBy(acceptZone), reported, "The zone in which a timestamptz is read and shown."},
	{Deferrable, "off", boolean, quiet, "Has no effect, as in PostgreSQL below SERIALIZABLE."},
	{Isolation, "read committed", isolation, quiet, "The isolation level of this transaction."},
	{ReadOnly, "off", boolean, quiet, "Whether this transaction may change only temporary tables."},
	{TransactionTimeout, "0", timeout, quiet, "Ends a session whose transaction has been open this long."},
	{"xmloption", "content", choice("content", "document"), quiet, noEffect},
}

// All returns the parameters, which may not be changed.
func All() []*Parameter { return parameters }

// Find ignores case. A name with a dot is the user's own, and takes any value.
func Find(name string) (*Parameter, error) {
	if i := slices.IndexFunc(parameters, func(p *Parameter) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return parameters[i], nil
	}
	if strings.Contains(name, ".") {
		return &Parameter{Name: strings.ToLower(name), Domain: text}, nil
	}
	var names []string
	for _, p := range parameters {
		names = append(names, p.Name)
	}
	return nil, errUnknown(name).Suggest(name, names)
}

// Settable reports whether SET may change the parameter.
func (p *Parameter) Settable() bool { return p.accept != nil }

// Check returns a value as SHOW will give it.
func (p *Parameter) Check(value string) (string, error) {
	if !p.Settable() {
		return "", sqlerr.New(pgerrcode.CantChangeRuntimeParam, "parameter %q cannot be changed", p.Name)
	}
	return p.accept(written{p.Name, value})
}

// conformingIn is off where a backslash escapes. By it psql finds where a string ends, and drivers quote safely.
func conformingIn(dialect string) string {
	if lexer.Dialect(dialect) == lexer.MySQL {
		return "off"
	}
	return "on"
}
