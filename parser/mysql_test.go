package parser

import (
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

func TestMySQLDepthIsBounded(t *testing.T) {
	const n = 3 * lexer.MaxDepth
	for name, sql := range map[string]string{
		"parentheses":        "SELECT " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n),
		"words as operators": "SELECT 1" + strings.Repeat(" DIV 1", n),
		"a list of tables":   "SELECT 1 FROM t" + strings.Repeat(", t", n),
		"repeated arguments": "SELECT " + strings.Repeat("SUBSTRING(", 30) + "s" + strings.Repeat(", 1)", 30),
	} {
		if _, err := ParseScript(sql, lexer.MySQL, lexer.MySQL); err == nil || sqlerr.From(err).Code != pgerrcode.StatementTooComplex {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := ParseScript("SELECT a"+strings.Repeat(" OR a", n), lexer.MySQL, lexer.MySQL); err != nil {
		t.Errorf("a chain of OR is flat, but got %v", err)
	}
}
