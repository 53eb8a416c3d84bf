package mysql

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/postgres"
)

// administrative reads the statements that are about the session or the server, and returns nil for all others.
// TiDB's grammar lacks too many of them, both PostgreSQL's and MariaDB's.
func administrative(s lexer.Span) ast.Statement {
	switch first := s.At(0); {
	case first.Is("set") && (s.Find(0, "=") < s.Len() || s.At(1).IsAny("names", "character", "charset")):
		return set(s)
	case first.IsAny("set", "reset", "copy", "deallocate", "discard", "end", "abort"), first.Is("show") && showsSetting(s):
		return asPostgres(s)
	case first.IsAny("grant", "revoke", "reassign"), first.IsAny("create", "alter", "drop") && s.At(1).IsAny("role", "user", "owned", "default"):
		return asPostgres(s)
	case first.IsAny("lock", "unlock") && s.At(1).IsAny("table", "tables"):
		return skipped(strings.ToUpper(first.Text) + " TABLES")
	case first.Is("use") && s.Len() == 2:
		return skipped("USE")
	case s.Has(0, "create", "database"):
		return skipped("CREATE DATABASE")
	case s.Has(0, "alter", "table") && (s.Has(s.Len()-2, "disable", "keys") || s.Has(s.Len()-2, "enable", "keys")) && s.Find(0, ",") == s.Len():
		return &ast.Sequence{Tag: "ALTER TABLE", Skipped: []string{strings.ToUpper(s.At(s.Len()-2).Text) + " KEYS"}}
	case first.Is("delimiter"), first.Is("create") && s.At(1).IsAny("trigger", "procedure", "function", "event"):
		panic(unsupported(ast.At{Pos: s.Pos()}, "a trigger, event or routine in MySQL's dialect").
			WithHint("Dump with --skip-triggers. Create functions under sql_dialect = 'postgres'."))
	}
	return nil
}

func skipped(command string) ast.Statement {
	return &ast.Sequence{Tag: command, Skipped: []string{command}}
}

func showsSetting(s lexer.Span) bool {
	return s.Len() == 2 && !s.At(1).IsAny("tables", "databases", "schemas", "variables", "warnings", "status", "processlist") ||
		s.Has(1, "time", "zone") || s.Has(1, "transaction") || s.Has(2, ".")
}

// asPostgres reads a statement again as PostgreSQL's, whose tokens may differ.
func asPostgres(s lexer.Span) ast.Statement {
	scanner := lexer.NewScanner(s.Text, s.Pos())
	span := must(scanner.Statement())
	if span.After.Kind != lexer.EOF {
		panic(span.After.Unexpected())
	}
	return must(postgres.Parser.Statement(span))
}

// skippedSettings are MySQL's that dumps and clients set, and that have no counterpart.
var skippedSettings = []string{
	"autocommit", "character_set_client", "character_set_connection", "character_set_results", "collation_connection", "foreign_key_checks",
	"gtid_purged", "gtid_slave_pos", "note_verbosity", "sql_log_bin", "sql_mode", "sql_notes", "unique_checks",
}

func set(s lexer.Span) ast.Statement {
	sequence := &ast.Sequence{Tag: "SET"}
	for _, item := range s.From(1).Items() {
		if stmt := assignment(item); stmt != nil {
			sequence.Statements = append(sequence.Statements, stmt)
		} else {
			sequence.Skipped = append(sequence.Skipped, "SET "+strings.TrimRight(item.Slice(0, item.Find(0, "=")).Text, " :"))
		}
	}
	return sequence
}

// assignment reads one item of SET, or returns nil if it is to be skipped.
// The time zone is never skipped, as it says what a dump's times mean: a dump saves it, sets it and puts it back.
func assignment(item lexer.Span) ast.Statement {
	if item.At(0).IsAny("names", "character", "charset") {
		return nil
	}
	equals := item.Find(0, "=")
	if equals == 0 || equals+1 >= item.Len() {
		panic(item.At(equals + 1).Unexpected())
	}
	target, value := item.Slice(0, equals), item.From(equals+1)
	name := variable(target)
	switch {
	case isUserVariable(target) && variable(value) == "time_zone":
		return &ast.CopySetting{To: "mysql." + name, From: "TimeZone"}
	case isUserVariable(target), slices.Contains(skippedSettings, name):
		return nil
	case target.Find(0, "global", "persist") < target.Len():
		panic(unsupported(ast.At{Pos: target.Pos()}, "SET GLOBAL"))
	case name == "time_zone" && isUserVariable(value):
		return &ast.CopySetting{To: "TimeZone", From: "mysql." + variable(value)}
	}
	set := &ast.Set{Name: name, Value: settingValue(value), Reset: value.Has(0, "default"), Local: target.Has(0, "local")}
	if name == "time_zone" {
		set.Name, set.Value, set.Reset = "timezone", zoneName(set.Value), set.Reset || strings.EqualFold(set.Value, "system")
	}
	return set
}

func isUserVariable(s lexer.Span) bool { return s.Has(0, "@") && !s.Has(1, "@") }

// variable returns a variable's name without its scope.
func variable(s lexer.Span) (name string) {
	for s.Len() > 1 && s.At(0).IsAny("@", ".", "session", "local", "global") {
		s = s.From(1)
	}
	for _, t := range s.Tokens {
		name += t.Name()
	}
	return strings.TrimSuffix(name, ":")
}

func settingValue(s lexer.Span) string {
	switch t := s.At(0); {
	case s.Len() == 2 && t.Is("-") && s.At(1).Kind == lexer.Number, s.Len() == 1 && (t.Kind == lexer.Word || t.Kind == lexer.Number):
		return s.Text
	case s.Len() == 1 && t.Kind == lexer.String:
		return t.Unquoted()
	case s.Len() == 1 && t.Kind == lexer.Escaped && lexer.IsText(t.Unescaped()):
		return t.Unescaped()
	}
	panic(unsupported(ast.At{Pos: s.Pos()}, "an expression as a setting's value"))
}

// zoneName turns MySQL's offset, which counts east, into PostgreSQL's, which counts west.
func zoneName(zone string) string {
	if zone == "+00:00" {
		return "UTC"
	} else if offset, east := strings.CutPrefix(zone, "+"); east {
		return "<" + zone + ">-" + offset
	} else if offset, west := strings.CutPrefix(zone, "-"); west {
		return "<" + zone + ">+" + offset
	}
	return zone
}
