package builtin

import (
	"bytes"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/expr/pattern"
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
	"github.com/streamsql/streamsql/vector/form"
)

func defineArrayTexts(s *kernel.Set) {
	s.Define("array_to_string(anyarray, text, text?) text", "The elements between delimiters. NULLs are left out, or given as the third argument.",
		kernel.SeesNulls, kernel.Once(joinElements))
	split := kernel.Arrays(splitText)
	s.Define("string_to_array(text, text, text?) _text", "The fields between delimiters or, for NULL, the characters. One that equals the third argument is NULL.",
		kernel.SeesNulls, split)
	s.DefineRows("string_to_table(text, text, text?) _text", "As string_to_array, with a row for each field.", kernel.SeesNulls, split)
	s.Define("regexp_split_to_array(text, text, text?) _text", "The fields between matches of a regular expression, given flags.", 0,
		regexpFunction("regexp_split_to_array", 2, pattern.CompileToLocate, regexpSplit))
	s.DefineRows("regexp_split_to_table(text, text, text?) _text", "As regexp_split_to_array, with a row for each field.", 0,
		regexpFunction("regexp_split_to_table", 2, pattern.CompileToLocate, regexpSplit))
	s.Define("regexp_match(text, text, text?) _text", "The groups of the first match, or the whole of it if there are none.", 0,
		regexpFunction("regexp_match", 2, pattern.CompileToLocate, regexpMatch))
	s.DefineRows("regexp_matches(text, text, text?) __text", "As regexp_match, with a row for the first match or, given the flag g, for each.", 0,
		kernel.Prepared(prepareRegexpMatches, 1, 2))
}

func joinElements(c *kernel.Call) kernel.Kernel {
	var elements vector.Vector
	format := form.TextFormatter(c.Args[0].Kind.Element(), c.Zone)
	return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
		elements = unlessNull(c, c.Elements(0), !c.IsNull(0) && !c.IsNull(1))
		var delimiter []byte
		for i, start := 0, len(dst); i < elements.Len() && !vector.IsTooLong(len(dst)-start); i++ {
			switch {
			case !elements.IsNull(i):
				dst = format(append(dst, delimiter...), &elements, i)
			case c.Has(2) && !c.IsNull(2):
				dst = append(append(dst, delimiter...), c.Text(2)...)
			default:
				continue
			}
			delimiter = c.Text(1)
		}
		return dst, nil
	})
}

func splitText(dst *vector.Vector, c *kernel.Call) error {
	add := func(field []byte) {
		if c.Has(2) && !c.IsNull(2) && bytes.Equal(field, c.Text(2)) {
			dst.AppendNull()
		} else {
			dst.AppendBytes(field)
		}
	}
	switch s, delimiter := c.Text(0), c.Text(1); {
	case c.IsNull(0):
		c.SetNull()
	case len(s) == 0:
	case len(delimiter) == 0 && !c.IsNull(1):
		add(s)
	default:
		for field := range bytes.SplitSeq(s, delimiter) {
			add(field)
			ceiling.Enforce(dst.Size())
		}
	}
	return nil
}

// regexpSplit ignores an empty match at either end of the text, or just after another match.
func regexpSplit(re *pattern.Regexp) kernel.Kernel {
	return kernel.Arrays(func(dst *vector.Vector, c *kernel.Call) error {
		s, start := c.Text(0), 0
		for m := range re.All(s, 0) {
			if m[0] < len(s) && m[1] > start {
				dst.AppendBytes(s[start:m[0]])
				start = m[1]
				ceiling.Enforce(dst.Size())
			}
		}
		dst.AppendBytes(s[start:])
		return nil
	})
}

func regexpMatch(re *pattern.Regexp) kernel.Kernel {
	return kernel.Arrays(func(dst *vector.Vector, c *kernel.Call) error {
		for m := range re.All(c.Text(0), 0) {
			appendGroups(dst, re, m, c.Text(0))
			return nil
		}
		c.SetNull()
		return nil
	})
}

func prepareRegexpMatches(c *kernel.Call) (kernel.Kernel, error) {
	flags, err := pattern.ParseFlags(string(c.TextOr(2, nil)))
	if err != nil {
		return nil, err
	}
	re, err := pattern.CompileToLocate(string(c.Text(1)), flags)
	groups := vector.New(vector.Text)
	return kernel.Arrays(func(dst *vector.Vector, c *kernel.Call) error {
		for m := range re.All(c.Text(0), 0) {
			groups.Reset()
			appendGroups(groups, re, m, c.Text(0))
			word, err := array.StoreAll(dst, groups)
			if dst.AppendWord(word); err != nil || !flags.Global {
				return err
			}
			ceiling.Enforce(dst.Size())
		}
		return nil
	}), err
}

func appendGroups(dst *vector.Vector, re *pattern.Regexp, m pattern.Match, s []byte) {
	for group := min(re.Groups(), 1); group <= re.Groups(); group++ {
		if start, end, ok := m.Group(group); ok {
			dst.AppendBytes(s[start:end])
		} else {
			dst.AppendNull()
		}
	}
}
