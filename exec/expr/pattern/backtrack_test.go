package pattern

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func pick(random *rand.Rand, choices string) string {
	all := strings.Split(choices, " ")
	return all[random.IntN(len(all))]
}

func randomPattern(random *rand.Rand, depth int) (pattern string) {
	for range 1 + random.IntN(4) {
		switch n := random.IntN(10); {
		case n == 0:
			pattern += pick(random, `^ $ \y \Y |`)
			continue
		case n < 3 && depth > 0:
			pattern += pick(random, "( (?:") + randomPattern(random, depth-1) + ")"
		default:
			pattern += pick(random, `a b ab k é . [ab] [^a] [aé] [^é] \w \W -`)
		}
		pattern += pick(random, "    * + ? * + *? +? {2} {1,2}")
	}
	return pattern
}

func TestBacktrackerAgreesWithPackageRegexp(t *testing.T) {
	compared := 0
	for seed := range uint64(4000) {
		random := rand.New(rand.NewPCG(seed, 0))
		flags, _ := ParseFlags(pick(random, "  i n"))
		source := randomPattern(random, 2)
		r, err := CompileToLocate(source, flags)
		if err != nil {
			continue
		}
		quick := newBacktracker(r.source, !r.shortest)
		for range 12 {
			var text []byte
			from := 0
			for range random.IntN(9) {
				if text = append(text, pick(random, "a a b ab A K é ü - \n")...); random.IntN(8) == 0 {
					from = len(text)
				}
			}
			got, finished := quick.find(text, from)
			if want := r.findSurely(text, from); finished && !slices.Equal(got, want) {
				t.Fatalf("%q in %q from %d: got %v, want %v", r.source, text, from, got, want)
			}
			compared += min(len(got), 1)
		}
	}
	if compared < 10_000 {
		t.Errorf("only %d matches were compared", compared)
	}
}

func TestExponentialPatternIsStillAnswered(t *testing.T) {
	r, err := CompileToLocate(`^(a+)+b|c$`, Flags{})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 * searchesToPrepare {
		if m := r.find([]byte(strings.Repeat("a", 200)+"c"), 0); !slices.Equal(m, Match{200, 201, -1, -1}) {
			t.Fatalf("got %v", m)
		}
	}
}
