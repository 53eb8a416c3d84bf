package builtin

import (
	"cmp"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/expr/pattern"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/vector"
)

var backslash = []byte(`\`)

func defineRegexps(s *kernel.Set) {
	s.Define("~(text, text) bool", "Whether a regular expression matches.", 0, regexpOperator("", true))
	s.Define("!~(text, text) bool", "Whether a regular expression does not match.", 0, regexpOperator("", false))
	s.Define("~*(text, text) bool", "As ~, ignoring the case of ASCII letters.", 0, regexpOperator("i", true))
	s.Define("!~*(text, text) bool", "As !~, ignoring the case of ASCII letters.", 0, regexpOperator("i", false))
	s.Define("regexp_like(text, text, text?) bool", "As ~, with flags.", 0,
		regexpFunction("regexp_like", 2, pattern.Compile, func(re *pattern.Regexp) kernel.Kernel { return regexpTest(re, true) }))
	s.Define("regexp_count(text, text, int4?, text?) int4", "How many matches there are from a position on, given flags.", 0,
		regexpFunction("regexp_count", 3, pattern.CompileToLocate, regexpCount))
	s.Define("regexp_substr(text, text, int4?, int4?, text?, int4?) text", "The nth match from a position on, given flags, or one group of it.", 0,
		regexpFunction("regexp_substr", 4, pattern.CompileToLocate, regexpSubstr))
	s.Define("regexp_instr(text, text, int4?, int4?, int4?, text?, int4?) int4",
		"As regexp_substr, but where that starts or, if the fifth argument is 1, what follows it; 0 for no match.", 0,
		regexpFunction("regexp_instr", 5, pattern.CompileToLocate, regexpInstr))
	s.Define("regexp_replace(text, text, text, text?) text", `Replaces the first match or, with the flag g, all. \1 stands for the first group.`, 0, regexpReplace(3))
	s.Define("regexp_replace(text, text, text, int4, int4?, text?) text", "Replaces the nth match from a position on or, for 0, all.", 0, regexpReplace(5))
	s.Define("substring(text, text) text", "The first match of a regular expression, or its first group.", 0,
		kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) { return firstGroup(c.Text(1)) }, 1))
	s.Define("substring(text, text, text) text", "The part of a match of a SIMILAR TO pattern that lies between its escaped double quotes.", 0,
		kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
			source, err := pattern.AppendSimilar(nil, c.Text(1), c.Text(2))
			if err != nil {
				return nil, err
			}
			return firstGroup(source)
		}, 1, 2))
	s.Define("similar_to_escape(text, text?) text", "The regular expression for a SIMILAR TO pattern with an escape character.", 0,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			return pattern.AppendSimilar(dst, c.Text(0), c.TextOr(1, backslash))
		}))
}

func regexpOperator(letters string, want bool) kernel.Kernel {
	flags, _ := pattern.ParseFlags(letters)
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		re, err := pattern.Compile(string(c.Text(1)), flags)
		return regexpTest(re, want), err
	}, 1)
}

func regexpTest(re *pattern.Regexp, want bool) kernel.Kernel {
	return kernel.Bools(func(c *kernel.Call) bool { return re.Matches(c.Text(0)) == want })
}

// regexpFunction compiles the second argument for a function whose flags may not have g.
func regexpFunction(name string, flagsArg int, compile func(string, pattern.Flags) (*pattern.Regexp, error),
	build func(*pattern.Regexp) kernel.Kernel,
) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		flags, err := pattern.ParseFlags(string(c.TextOr(flagsArg, nil)))
		if err != nil {
			return nil, err
		}
		if flags.Global {
			return nil, errParameter(`%s() does not support the "global" option`, name)
		}
		re, err := compile(string(c.Text(1)), flags)
		return build(re), err
	}, 1, flagsArg)
}

// parameter reads an optional integer whose default is the least that it may be.
func parameter(c *kernel.Call, arg int, name string, least int64) (int64, error) {
	n := c.IntOr(arg, least)
	if n < least {
		return 0, errParameter("invalid value for parameter %q: %d", name, n)
	}
	return n, nil
}

// searchStart returns the offset in the first argument of the position that another gives.
func searchStart(c *kernel.Call, startArg int) (int, error) {
	start, err := parameter(c, startArg, "start", 1)
	s := c.Text(0)
	from := skipCharacters(s, start-1)
	if from == len(s) && start-1 > int64(countCharacters(s)) {
		from++ // past even an empty match
	}
	return from, err
}

func regexpCount(re *pattern.Regexp) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (count int64, err error) {
		from, err := searchStart(c, 2)
		for range re.All(c.Text(0), from) {
			count++
		}
		return count, err
	})
}

// locate finds a group of the nth match, for regexp_substr and regexp_instr.
func locate(re *pattern.Regexp, c *kernel.Call, groupArg int) (start, end int, found bool, err error) {
	from, startErr := searchStart(c, 2)
	n, countErr := parameter(c, 3, "n", 1)
	group, groupErr := parameter(c, groupArg, "subexpr", 0)
	if err := cmp.Or(startErr, countErr, groupErr); err != nil {
		return 0, 0, false, err
	}
	if group == 1 && re.Groups() == 0 {
		group = 0
	}
	for m := range re.All(c.Text(0), from) {
		if n--; n == 0 {
			start, end, found = m.Group(int(group))
			break
		}
	}
	return start, end, found, nil
}

func regexpSubstr(re *pattern.Regexp) kernel.Kernel {
	return kernel.Parts(func(_ []byte, c *kernel.Call) (start, end int, err error) {
		start, end, found, err := locate(re, c, 5)
		if !found {
			c.SetNull()
		}
		return start, end, err
	})
}

func regexpInstr(re *pattern.Regexp) kernel.Kernel {
	return kernel.Words(func(c *kernel.Call) (int64, error) {
		start, end, found, err := locate(re, c, 6)
		switch option := c.IntOr(4, 0); {
		case err == nil && option != 0 && option != 1:
			return 0, errParameter(`invalid value for parameter "endoption": %d`, option)
		case !found:
			return 0, err
		case option == 1:
			start = end
		}
		return int64(countCharacters(c.Text(0)[:start])) + 1, nil
	})
}

func firstGroup(source []byte) (kernel.Kernel, error) {
	re, err := pattern.CompileToLocate(string(source), pattern.Flags{})
	return kernel.Parts(func(s []byte, c *kernel.Call) (int, int, error) {
		for m := range re.All(s, 0) {
			if start, end, ok := m.Group(min(re.Groups(), 1)); ok {
				return start, end, nil
			}
			break
		}
		c.SetNull()
		return 0, 0, nil
	}), err
}

func regexpReplace(flagsArg int) kernel.Kernel {
	const startArg, countArg = 3, 4
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		flags, err := pattern.ParseFlags(string(c.TextOr(flagsArg, nil)))
		if err != nil {
			return nil, err
		}
		re, err := pattern.CompileToLocate(string(c.Text(1)), flags)
		return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			n := vector.BoolWord(!flags.Global)
			if flagsArg == startArg {
				return replaceMatches(dst, c, re, 0, n), nil
			}
			from, err := searchStart(c, startArg)
			if err == nil && c.Has(countArg) {
				n, err = parameter(c, countArg, "n", 0)
			}
			return replaceMatches(dst, c, re, from, n), err
		}), err
	}, 1, flagsArg)
}

// replaceMatches replaces the nth match or, for 0, all. It stops once the result is too long to keep.
func replaceMatches(dst []byte, c *kernel.Call, re *pattern.Regexp, from int, n int64) []byte {
	s, copied, limit := c.Text(0), 0, len(dst)+min(vector.MaxValueSize, ceiling.Bytes())
	for m := range re.All(s, from) {
		if n--; n > 0 {
			continue
		}
		dst, copied = m.Expand(append(dst, s[copied:m[0]]...), c.Text(2), s, limit), m[1]
		if n == 0 || len(dst) > limit {
			break
		}
	}
	return append(dst, s[copied:]...)
}
