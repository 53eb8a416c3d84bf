package fuzz

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
)

func FuzzParse(f *testing.F) {
	files, err := filepath.Glob("../parser/testdata/*")
	must(f, err)
	for _, file := range files {
		cases, err := os.ReadFile(file)
		must(f, err)
		for i, line := range strings.Split(string(cases), "\n") {
			if i%4 == 0 {
				f.Add(line)
			}
		}
	}
	f.Add("COPY t FROM stdin;\n1\ta\n\\.\nINSERT INTO t VALUES (1, E'a\\n', $x$b$x$, U&'\\0061', -1.5e3, NULL) /* c */ -- d")
	f.Fuzz(func(t *testing.T, sql string) {
		new(parser.Shape).Read(sql)
		for _, dialect := range []lexer.Dialect{lexer.Postgres, lexer.MySQL} {
			_, err := parser.ParseFile(sql, dialect, dialect)
			if notInternal(t, err); err != nil && uint(sqlerr.From(err).Pos) > uint(len(sql)+1) {
				t.Fatalf("%q points outside the text", err)
			}
		}
	})
}
