package parser

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

func code(sql string) string {
	if _, err := Parse(sql); err != nil {
		return sqlerr.From(err).Code
	}
	return ""
}

func TestDepth(t *testing.T) {
	// Each shape is head, open n times, middle, and close n times. A repeat costs the given number of levels.
	for _, shape := range []struct {
		head, open, middle, close string
		levels                    int
	}{
		{"SELECT ", "1 + ", "1", "", 1},
		{"SELECT ", "a || ", "a", "", 1},
		{"SELECT ", "NOT ", "a", "", 1},
		{"SELECT ", "+-", "a", "", 2},
		{"SELECT ", "", "a", "::int", 1},
		{"SELECT ", "", "a", " ISNULL", 1},
		{"SELECT ", "", "a", " AT LOCAL", 1},
		{"SELECT ", "", "a", " BETWEEN 1 AND 2 IS TRUE", 2},
		{"SELECT ", "t.and + ", "a", "", 1},
		{"SELECT ", "CASE WHEN a AND b THEN 1 END + ", "1", "", 1},
		{"SELECT ", "CASE WHEN a THEN ", "1", " END", 1},
		{"SELECT ", "f(1, ", "1", ")", 1},
		{"SELECT ", "ARRAY[", "1", "]", 1},
		{"SELECT ", "(SELECT ", "1", ")", 1},
		{"SELECT 1, 2", "", "", " UNION SELECT 1, 2", 1},
		{"SELECT * FROM t", "", "", " JOIN t ON a AND b", 1},
		{"SELECT * FROM t", "", "", ", t", 1},
	} {
		sql := func(n int) string {
			return shape.head + strings.Repeat(shape.open, n) + shape.middle + strings.Repeat(shape.close, n)
		}
		if got := code(sql(lexer.MaxDepth/shape.levels - 2)); got != "" {
			t.Errorf("%q just within the limit: %s", sql(2), got)
		}
		if got := code(sql(lexer.MaxDepth/shape.levels + 2)); got != "54001" {
			t.Errorf("%q just past the limit: %q, want 54001", sql(2), got)
		}
	}
}

func TestSize(t *testing.T) {
	const many = 5 * lexer.MaxDepth
	unions := "SELECT 1 case" + strings.Repeat(" UNION SELECT 1", 100) + " UNION "
	for sql, want := range map[string]string{
		"SELECT a" + strings.Repeat(" AND a + 1 > 2 OR NOT b BETWEEN 1 AND 2", many):                 "",
		"SELECT a IN (1" + strings.Repeat(", -1", many) + ")":                                        "",
		"SELECT CASE" + strings.Repeat(" WHEN a = 1 THEN -1", many) + " END":                         "",
		"VALUES (1)" + strings.Repeat(", (1 + 1)", many):                                             "",
		strings.Repeat(unions, 100) + "SELECT 1":                                                     "54001",
		"SELECT 1" + strings.Repeat(",1", lexer.MaxTokens/2):                                         "54000",
		"UPDATE t SET (a" + strings.Repeat(",a", many) + ") = (1" + strings.Repeat(",1", many) + ")": "54000",
	} {
		if got := code(sql); got != want {
			t.Errorf("%.50q: %q, want %q", sql, got, want)
		}
	}
}

// TestMangled drops, repeats and moves tokens of the lines in testdata. Nothing may panic or point outside the text.
func TestMangled(t *testing.T) {
	files, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join("testdata", file.Name()))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			for range 30 {
				sql := mangle(line, random)
				if _, err := Parse(sql); err != nil {
					if e := sqlerr.From(err); e.Code == "XX000" || e.Pos < 0 || int(e.Pos) > len(sql)+1 {
						t.Errorf("%q: %#v", sql, e)
					}
				}
			}
		}
	}
}

func mangle(sql string, random *rand.Rand) string {
	words := []string{""}
	for scanner := lexer.NewScanner(sql, 1); ; {
		token := scanner.Next()
		if token.Kind == lexer.EOF {
			break
		}
		words = append(words, token.Text)
	}
	i, j := random.IntN(len(words)), random.IntN(len(words))
	switch random.IntN(4) {
	case 0:
		words = slices.Delete(words, i, i+1)
	case 1:
		words = slices.Delete(words, min(i, j), max(i, j)+1)
	case 2:
		words = slices.Insert(words, i, words[j])
	default:
		words = words[:i]
	}
	return strings.Join(words, " ")
}
