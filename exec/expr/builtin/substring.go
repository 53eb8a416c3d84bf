package builtin

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

var errNegativeLength = sqlerr.New(pgerrcode.SubstringError, "negative substring length not allowed")

func defineSubstrings(s *kernel.Set) {
	s.Define("substring substr(text, int4, int4?) text", "So many characters from a position, which counts from 1, or all the rest.", 0, kernel.Parts(substring))
	s.Define("left(text, int4) text", "The first n characters or, if n is negative, all but the last -n.", kernel.Safe,
		kernel.Parts(func(s []byte, c *kernel.Call) (start, end int, err error) {
			return 0, cutPoint(s, c.Int(1)), nil
		}))
	s.Define("right(text, int4) text", "The last n characters or, if n is negative, all but the first -n.", kernel.Safe,
		kernel.Parts(func(s []byte, c *kernel.Call) (start, end int, err error) {
			if c.Int(1) == 0 {
				return 0, 0, nil
			}
			return cutPoint(s, -c.Int(1)), len(s), nil
		}))
	s.Define("btrim(text, text?) text", "Drops the given characters, or spaces, from both ends.", kernel.Safe, trim(true, true))
	s.Define("ltrim(text, text?) text", "Drops the given characters, or spaces, from the start.", kernel.Safe, trim(true, false))
	s.Define("rtrim(text, text?) text", "Drops the given characters, or spaces, from the end.", kernel.Safe, trim(false, true))
	s.Define("split_part(text, text, int4) text", "The nth field between delimiters, counted from the end if n is negative.", 0, kernel.Parts(splitPart)).
		SafeIf(func(constants []*vector.Vector) bool {
			n, ok := kernel.ConstantWord(constants[2])
			return ok && n != 0
		})
	s.Define("overlay(text, text, int4, int4?) text", "Puts the second argument in place of so many characters from a position.", 0, overlay(countCharacters, skipCharacters))
}

func substring(s []byte, c *kernel.Call) (start, end int, err error) {
	from := c.Int(1)
	start = skipCharacters(s, from-1)
	if !c.Has(2) {
		return start, len(s), nil
	}
	if c.Int(2) < 0 {
		return 0, 0, errNegativeLength
	}
	return start, start + skipCharacters(s[start:], from+c.Int(2)-max(from, 1)), nil
}

// cutPoint returns the offset that is n characters from the start of s or, if n is negative, from its end.
func cutPoint(s []byte, n int64) int {
	if n < 0 {
		n += int64(countCharacters(s))
	}
	return skipCharacters(s, n)
}

func trim(left, right bool) kernel.Kernel {
	return kernel.Parts(func(s []byte, c *kernel.Call) (start, end int, err error) {
		characters := c.TextOr(1, space)
		cutset := unsafe.String(unsafe.SliceData(characters), len(characters))
		if end = len(s); right {
			end = len(bytes.TrimRight(s, cutset))
		}
		if left {
			start = end - len(bytes.TrimLeft(s[:end], cutset))
		}
		return start, end, nil
	})
}

func splitPart(s []byte, c *kernel.Call) (start, end int, err error) {
	delimiter, n := c.Text(1), c.Int(2)
	switch {
	case n == 0:
		return 0, 0, errParameter("field position must not be zero")
	case len(delimiter) == 0 && (n == 1 || n == -1):
		return 0, len(s), nil
	case len(delimiter) == 0:
		return 0, 0, nil
	case n < 0:
		n += int64(bytes.Count(s, delimiter)) + 2
	}
	for ; n > 0; n-- {
		length := bytes.Index(s[start:], delimiter)
		switch {
		case n == 1 && length < 0:
			return start, len(s), nil
		case n == 1:
			return start, start + length, nil
		case length < 0:
			return 0, 0, nil
		}
		start += length + len(delimiter)
	}
	return 0, 0, nil
}

func overlay(count func([]byte) int, skip func([]byte, int64) int) kernel.Kernel {
	return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
		s, inserted, from := c.Text(0), c.Text(1), c.Int(2)
		resume := from + c.IntOr(3, int64(count(inserted)))
		switch {
		case from <= 0:
			return nil, errNegativeLength
		case resume > math.MaxInt32:
			return nil, errOutOfRange(vector.Int4)
		}
		before, after := s[:skip(s, from-1)], s[skip(s, resume-1):]
		if vector.IsTooLong(len(before) + len(inserted) + len(after)) {
			return nil, kernel.ErrTooLong
		}
		return append(append(append(dst, before...), inserted...), after...), nil
	})
}
