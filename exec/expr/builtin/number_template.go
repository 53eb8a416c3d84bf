package builtin

import (
	"bytes"
	"math"
	"strconv"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/expr/numberformat"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

func defineNumberTemplates(s *kernel.Set) {
	const signature, doc = "to_char(T, text) text", "The number as text, by a template such as 'FM999,990.00'."
	s.DefineFor(kinds{vector.Int4, vector.Int8, vector.Numeric}, signature, doc, 0, formatNumbers(appendExactDigits))
	s.DefineFor(floats, signature, doc, 0, formatNumbers(appendFloatDigits))
	s.Define("to_number(text, text) numeric", "The number in a text, by a template such as '9,999.99'.", 0, kernel.Prepared(readNumbers, 1))
}

func readNumbers(c *kernel.Call) (kernel.Kernel, error) {
	t, err := numberformat.Compile(string(c.Text(1)))
	if err == nil && t.Shift > 0 {
		err = sqlerr.Unsupported("the pattern V of to_number")
	}
	return kernel.Numerics(func(c *kernel.Call) (numeric.Value, error) {
		if len(c.Text(1)) == 0 {
			return unlessNull(c, numeric.Value{}, false), nil
		}
		text := t.Read(c.Text(0))
		n, err := numeric.Parse(text)
		if err != nil {
			return n, err
		}
		_, fraction, _ := bytes.Cut(text, []byte("."))
		return numeric.Fit(n, t.Whole+len(fraction), len(fraction))
	}), err
}

func formatNumbers(appendDigits func(dst []byte, c *kernel.Call, t *numberformat.Template) ([]byte, error)) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		t, err := numberformat.Compile(string(c.Text(1)))
		var digits []byte
		return kernel.Texts(func(dst []byte, c *kernel.Call) (_ []byte, err error) {
			if digits, err = appendDigits(digits[:0], c, t); err != nil {
				return nil, err
			}
			return t.Append(dst, digits), nil
		}), err
	}, 1)
}

func appendExactDigits(dst []byte, c *kernel.Call, t *numberformat.Template) (_ []byte, err error) {
	v := numeric.FromInt(c.Int(0))
	if c.Args[0].Kind == vector.Numeric {
		v = c.Numeric(0)
	}
	for range t.Shift {
		if v, err = numeric.Mul(v, numeric.FromInt(10)); err != nil {
			return nil, err
		}
	}
	v, err = numeric.Round(v, t.Fraction)
	return v.AppendText(dst), err
}

// appendFloatDigits gives no more digits after the point than the float is sure of.
func appendFloatDigits(dst []byte, c *kernel.Call, t *numberformat.Template) ([]byte, error) {
	f, sure := c.Float(0)*math.Pow10(t.Shift), 15
	if c.Args[0].Kind == vector.Float4 {
		f, sure = float64(float32(f)), 6
	}
	if isInf(f) {
		return numeric.FromFloat(f, 64).AppendText(dst), nil
	}
	whole := len(bytes.TrimPrefix(strconv.AppendFloat(dst, f, 'f', 0, 64)[len(dst):], []byte("-")))
	return strconv.AppendFloat(dst, f, 'f', max(0, min(t.Fraction, sure-whole)), 64), nil
}
