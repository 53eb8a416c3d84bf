package expr

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// ChooseOverload returns the position of the candidate that PostgreSQL would call for these arguments.
func ChooseOverload(name string, candidates [][]vector.Kind, args []vector.Kind) (int, error) {
	best := bestOverloads(candidates, args)
	if len(best) != 1 {
		return 0, errOverload(name, false, args, len(best))
	}
	return best[0], nil
}

// Signatures returns the parameters of each built-in function of a name that takes so many arguments.
func Signatures(name string, args int) [][]vector.Kind {
	_, signatures := callable(name, args)
	return signatures
}

// A contest narrows the overloads of one call by the steps of "Type Conversion" in PostgreSQL's manual.
type contest struct {
	candidates [][]vector.Kind
	args       []vector.Kind
	left       []int
}

// bestOverloads returns the positions of the candidates that fit best: none, one, or an ambiguity.
func bestOverloads(candidates [][]vector.Kind, args []vector.Kind) []int {
	c := contest{candidates: candidates, args: args}
	for i, params := range candidates {
		if acceptsAll(params, args) {
			c.left = append(c.left, i)
		}
	}
	c.keepMost(func(param, arg vector.Kind) bool { return param == arg })
	c.keepMost(func(param, arg vector.Kind) bool {
		return param == arg || builtin.IsPreferred(param) && builtin.CategoryOf(param) == builtin.CategoryOf(arg)
	})
	if len(c.left) > 1 {
		c.guessCategories()
	}
	if len(c.left) > 1 {
		c.assumeKnownKind()
	}
	return c.left
}

func acceptsAll(params, args []vector.Kind) bool {
	return slices.EqualFunc(params, args, accepts) && elementsAgree(params, args)
}

// keepMost keeps the candidates with the most known arguments that match.
func (c *contest) keepMost(matches func(param, arg vector.Kind) bool) {
	kept, most := c.left[:0], 0
	for _, candidate := range c.left {
		count := 0
		for i, arg := range c.args {
			if arg != vector.Unknown && matches(c.candidates[candidate][i], arg) {
				count++
			}
		}
		if count > most {
			kept, most = kept[:0], count
		}
		if count == most {
			kept = append(kept, candidate)
		}
	}
	c.left = kept
}

// keep drops the candidates that fail a test, unless that is all of them.
func (c *contest) keep(passes func(params []vector.Kind) bool) {
	kept := slices.DeleteFunc(slices.Clone(c.left), func(i int) bool { return !passes(c.candidates[i]) })
	if len(kept) > 0 {
		c.left = kept
	}
}

// A guess is what an unknown argument is taken for.
type guess struct {
	arg       int
	category  builtin.Category
	preferred bool
}

func (g guess) fits(param vector.Kind) bool {
	return builtin.CategoryOf(param) == g.category && (!g.preferred || builtin.IsPreferred(param))
}

func (c *contest) guessCategories() {
	var guesses []guess
	for i, arg := range c.args {
		if arg != vector.Unknown {
			continue
		}
		g, ok := c.guess(i)
		if !ok {
			return
		}
		guesses = append(guesses, g)
	}
	c.keep(func(params []vector.Kind) bool {
		return !slices.ContainsFunc(guesses, func(g guess) bool { return !g.fits(params[g.arg]) })
	})
}

// guess takes an unknown argument for a string if any candidate does, or else for what all take.
func (c *contest) guess(arg int) (guess, bool) {
	g, agreed := guess{arg: arg, category: builtin.CategoryOf(c.candidates[c.left[0]][arg])}, true
	for _, candidate := range c.left {
		category := builtin.CategoryOf(c.candidates[candidate][arg])
		agreed = agreed && category == g.category
		if category == builtin.Strings {
			g.category = category
		}
	}
	g.preferred = slices.ContainsFunc(c.left, func(candidate int) bool {
		param := c.candidates[candidate][arg]
		return builtin.IsPreferred(param) && builtin.CategoryOf(param) == g.category
	})
	return g, agreed || g.category == builtin.Strings
}

// assumeKnownKind takes the unknown arguments to be like the others, if those are all alike.
func (c *contest) assumeKnownKind() {
	known := slices.DeleteFunc(slices.Clone(c.args), func(k vector.Kind) bool { return k == vector.Unknown })
	if known = slices.Compact(known); len(known) == 1 {
		assumed := slices.Repeat(known, len(c.args))
		c.keep(func(params []vector.Kind) bool { return acceptsAll(params, assumed) })
	}
}

func errOverload(name string, operator bool, args []vector.Kind, matches int) *sqlerr.Error {
	const advice = "You might need to add explicit type casts."
	if err := errUnbuilt(name); err != nil {
		return err
	}
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.String()
	}
	if !operator {
		call := name + "(" + strings.Join(names, ", ") + ")"
		if matches == 0 {
			return sqlerr.New(pgerrcode.UndefinedFunction, "function %s does not exist", call).
				WithHint("No function matches the given name and argument types. %s", advice)
		}
		return sqlerr.New(pgerrcode.AmbiguousFunction, "function %s is not unique", call).
			WithHint("Could not choose a best candidate function. %s", advice)
	}
	call := strings.Join(slices.Insert(names, len(names)-1, name), " ")
	if matches == 0 {
		return sqlerr.New(pgerrcode.UndefinedFunction, "operator does not exist: %s", call).
			WithHint("No operator matches the given name and argument types. %s", advice)
	}
	return sqlerr.New(pgerrcode.AmbiguousFunction, "operator is not unique: %s", call).
		WithHint("Could not choose a best candidate operator. %s", advice)
}
