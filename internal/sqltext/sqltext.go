// Package sqltext builds SQL in PostgreSQL's dialect, in which values stay values and names stay names.
package sqltext

import (
	"iter"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/internal/mapping"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// Names returns a list of them. The parser refuses one that is empty, or is not text.
func Names(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = parser.QuoteIdent(name)
	}
	return strings.Join(quoted, ", ")
}

// String returns a literal.
func String(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// params yields each parameter in some SQL, with its number. Strings, quoted names and comments have none.
func params(sql string) iter.Seq2[lexer.Token, int] {
	return func(yield func(lexer.Token, int) bool) {
		scanner := lexer.NewScanner(sql, 1)
		for t := scanner.Next(); t.Kind != lexer.EOF; t = scanner.Next() {
			if t.Kind != lexer.Param {
				continue
			}
			number, _ := strconv.Atoi(t.Text[1:]) // one that overflows is as large as can be
			if !yield(t, number) {
				return
			}
		}
	}
}

// CheckArguments refuses more or fewer than some SQL has parameters.
func CheckArguments(sql string, given int) error {
	wanted := 0
	for _, number := range params(sql) {
		wanted = max(wanted, number)
	}
	if wanted != given {
		return ErrArguments(wanted, given)
	}
	return nil
}

// ErrArguments is the error of CheckArguments.
func ErrArguments(wanted, given int) error {
	return sqlerr.New(pgerrcode.UndefinedParameter, "the SQL has %d parameter(s), but %d argument(s) were given", wanted, given)
}

// inline puts a literal in the place of each parameter, for SQL that may be stored. name tells the arguments that are names.
func inline(sql string, args []any, name func(arg any) (string, bool)) (string, error) {
	if err := CheckArguments(sql, len(args)); err != nil {
		return "", err
	}
	var out strings.Builder
	copied := 0
	for t, number := range params(sql) {
		if number == 0 { // the binder refuses it
			continue
		}
		out.WriteString(sql[copied : t.Pos-1])
		copied = int(t.End() - 1)
		if text, isName := name(args[number-1]); isName {
			out.WriteString(" " + Names(text) + " ") // the spaces keep it from joining a neighbour
			continue
		}
		value, err := mapping.Value(args[number-1])
		if err != nil {
			return "", err
		}
		out.WriteString("(" + literal(value) + ")")
	}
	return out.String() + sql[copied:], nil
}

func literal(v *vector.Vector) string {
	text := "NULL"
	if !v.IsNull(0) {
		if text = form.Format(v, 0, datetime.UTC); v.Kind == vector.Int4 || v.Kind == vector.Int8 {
			return text
		}
		text = String(text)
	}
	if v.Kind == vector.Unknown {
		return text
	}
	return text + "::" + v.Kind.String()
}
