package postgres

import (
	"cmp"
	"strings"
)

// refuseUnread refuses the first thing under n that lowering has passed over and that has a meaning.
func (l *lowerer) refuseUnread(n *node) {
	for c := n.child; c != nil && l.err == nil; c = c.next {
		switch {
		case c.read:
			l.refuseUnread(c)
		case meaningless(c):
		case l.within(c) == 0 && l.at(n).Pos != 0:
			l.refuse(n, "%s", construct(c))
		default:
			l.refuse(c, "%s", construct(c))
		}
	}
}

// meaningless reports whether a field is the grammar's book-keeping, or an enumeration at its default.
func meaningless(n *node) bool {
	switch n.key {
	case "location", "arg_location", "stmt_len", "stmt_location", "typemod", "funcformat", "row_format",
		"is_local", "initially_valid", "defaction":
		return true
	case "withCheckOption":
		return n.text == "NO_CHECK_OPTION"
	}
	return false
}

// construct names a node for a user.
func construct(n *node) string {
	if known := cmp.Or(fieldConstructs[n.key], kindConstructs[n.kind]); known != "" {
		return known
	}
	return words(cmp.Or(n.kind, n.key))
}

// refuseKind refuses a node of a type that the AST has no place for.
func (l *lowerer) refuseKind(n *node) {
	switch {
	case strings.HasPrefix(n.kind, "Json"):
		l.refuse(n, "SQL/JSON syntax")
	case strings.HasPrefix(n.kind, "Xml"), n.kind == "RangeTableFunc":
		l.refuse(n, "XML")
	default:
		l.refuse(n, "%s", cmp.Or(kindConstructs[n.kind], words(n.kind)))
	}
}

var kindConstructs = map[string]string{
	"CurrentOfExpr":    "WHERE CURRENT OF",
	"MergeStmt":        "MERGE",
	"MergeSupportFunc": "MERGE_ACTION",
	"RangeTableSample": "TABLESAMPLE",
	"TableLikeClause":  "LIKE in a list of columns",
}

var fieldConstructs = map[string]string{
	"accessMethod":         "USING an access method",
	"catalogname":          "a cross-database reference",
	"collation":            "COLLATE in an index",
	"concurrent":           "CONCURRENTLY",
	"cycle_clause":         "CYCLE",
	"defexpr":              "a parameter's default",
	"expr":                 "an index on an expression",
	"fdwoptions":           "OPTIONS on a column",
	"grantor":              "GRANTED BY",
	"groupDistinct":        "GROUP BY DISTINCT",
	"including":            "INCLUDE",
	"indexIncludingParams": "INCLUDE",
	"indexname":            "USING INDEX",
	"indexspace":           "TABLESPACE",
	"indirection":          "assignment to a part of a column",
	"inhRelations":         "INHERITS or PARTITION OF",
	"initdeferred":         "INITIALLY DEFERRED",
	"intoClause":           "SELECT INTO in a subquery or set operation",
	"is_no_inherit":        "NO INHERIT",
	"join_using_alias":     "an alias for USING",
	"lockingClause":        "FOR UPDATE or FOR SHARE",
	"ofTypename":           "CREATE TABLE OF",
	"opclass":              "an operator class",
	"options":              "an option of an index, constraint or sequence",
	"partspec":             "PARTITION BY on a table",
	"pct_type":             "%TYPE",
	"schemaElts":           "a statement inside CREATE SCHEMA",
	"search_clause":        "SEARCH",
	"skip_validation":      "NOT VALID",
	"storage_name":         "STORAGE",
	"tableSpace":           "TABLESPACE",
	"tableSpaceName":       "TABLESPACE",
	"tablespacename":       "TABLESPACE",
	"whereClause":          "WHERE in COPY, an index or a conflict target",
}
