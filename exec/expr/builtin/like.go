package builtin

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/expr/pattern"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func defineLike(s *kernel.Set) {
	define := func(names, doc string, recode func(dst, s []byte) []byte, want bool) {
		s.Define(names+"(text, text) bool", doc, 0, like(recode, want)).SafeIf(func(constants []*vector.Vector) bool {
			return constants[1] != nil && !bytes.HasSuffix(constants[1].Bytes(0), []byte(`\`))
		})
	}
	define("~~ like", "LIKE: _ matches any character, and % any run of them.", nil, true)
	define("!~~", "NOT LIKE.", nil, false)
	define("~~*", "ILIKE: LIKE, ignoring the case of ASCII letters.", appendLower, true)
	define("!~~*", "NOT ILIKE.", appendLower, false)
	s.Define("~~(bytea, bytea) bool", "LIKE, by bytes.", 0, like(appendMatchable, true))
	s.Define("!~~(bytea, bytea) bool", "NOT LIKE, by bytes.", 0, like(appendMatchable, false))
	s.Define("like_escape(text, text) text", "Rewrites a LIKE pattern with an ESCAPE character as one with backslashes.", 0,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return pattern.AppendLikeEscaped(dst, c.Text(0), c.Text(1))
		}))
}

// appendMatchable makes a character of each byte. None is NUL, which a compiled pattern uses for _.
func appendMatchable(dst, src []byte) []byte {
	for _, b := range src {
		dst = utf8.AppendRune(dst, cmp.Or(rune(b), 1<<8))
	}
	return dst
}

// like passes both sides through recode, unless that is nil.
func like(recode func(dst, s []byte) []byte, want bool) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		var recoded []byte
		fold := func(s []byte) []byte {
			if recode == nil {
				return s
			}
			recoded = recode(recoded[:0], s)
			return recoded
		}
		compiled, unfinished := pattern.CompileLike(fold(c.Text(1)))
		return kernel.Words(func(c *kernel.Call) (int64, error) {
			matches := compiled.Matches(fold(c.Text(0)))
			if matches && unfinished {
				return 0, sqlerr.New(pgerrcode.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
			}
			return vector.BoolWord(matches == want), nil
		}), nil
	}, 1)
}
