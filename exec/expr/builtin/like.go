package builtin

import (
	"bytes"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/expr/pattern"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

func defineLike(s *kernel.Set) {
	define := func(names, doc string, ignoreCase, want bool) {
		s.Define(names+"(text, text) bool", doc, 0, like(ignoreCase, want)).SafeIf(func(constants []*vector.Vector) bool {
			return constants[1] != nil && !bytes.HasSuffix(constants[1].Bytes(0), []byte(`\`))
		})
	}
	define("~~ like", "LIKE: _ matches any character, and % any run of them.", false, true)
	define("!~~", "NOT LIKE.", false, false)
	define("~~*", "ILIKE: LIKE, ignoring the case of ASCII letters.", true, true)
	define("!~~*", "NOT ILIKE.", true, false)
	s.Define("like_escape(text, text) text", "Rewrites a LIKE pattern with an ESCAPE character as one with backslashes.", 0,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return pattern.AppendLikeEscaped(dst, c.Text(0), c.Text(1))
		}))
}

func like(ignoreCase, want bool) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		var lowered []byte
		fold := func(s []byte) []byte {
			if !ignoreCase {
				return s
			}
			lowered = appendLower(lowered[:0], s)
			return lowered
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
