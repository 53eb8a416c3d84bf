package builtin

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestWordLoopsMatchCharacterLoops(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	alphabet := []rune("ccbd@AZ[`az{ãÁ€")
	inASCII := func(recase func(rune) rune, s string) string {
		return strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII {
				return r
			}
			return recase(r)
		}, s)
	}
	for range 5000 {
		runes, choices := make([]rune, r.IntN(80)), 1+r.IntN(len(alphabet))
		for i := range runes {
			runes[i] = alphabet[r.IntN(choices)]
		}
		s, n := string(runes), r.IntN(len(runes)+1)
		expect := func(what string, got, want any) {
			if got != want {
				t.Fatalf("%s of %q is %v, want %v", what, s, got, want)
			}
		}
		expect("length", countCharacters([]byte(s)), utf8.RuneCountInString(s))
		expect("prefix", s[:skipCharacters([]byte(s), int64(n))], string(runes[:n]))
		expect("lower", string(appendLower([]byte("X"), []byte(s))), "X"+inASCII(unicode.ToLower, s))
		expect("upper", string(appendUpper([]byte("x"), []byte(s))), "x"+inASCII(unicode.ToUpper, s))
		if len(s) >= 8 {
			expect("removal", string(appendWithout([]byte("c"), []byte(s), 'c')), "c"+strings.ReplaceAll(s, "c", ""))
		}
	}
}
