package builtin

import (
	"slices"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

// seePadding are the functions that take a char(n) as it is. For all others it is cast to text, which drops its padding.
var seePadding = []string{"octet_length", "~~", "!~~", "~~*", "!~~*", "~", "!~", "~*", "!~*"}

// defineChars must follow the definitions for text.
func defineChars(s *kernel.Set) {
	for _, f := range s.Functions {
		if slices.Contains(seePadding, f.Name) && f.Params[0] == vector.Text {
			padded := *f
			padded.Params = slices.Concat(kinds{vector.Char}, f.Params[1:])
			s.Functions = append(s.Functions, &padded)
		}
	}
}

func (t castTable) defineCharCasts() {
	t.relabel(vector.Text, vector.Char, Implicit)
	t.relabel(vector.Varchar, vector.Char, Implicit)
	t.define(kinds{vector.Char}, kinds{vector.Text, vector.Varchar}, Implicit, kernel.Trivial,
		kernel.Parts(func(_ []byte, c *kernel.Call) (start, end int, err error) {
			return 0, len(c.Args[0].Unpadded(c.Row)), nil
		}))
}
