package builtin

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

func defineFormatting(s *kernel.Set) {
	s.Define("concat(any...) text", "The arguments' text forms, ignoring NULLs.", kernel.SeesNulls,
		withPrinter(func(dst []byte, p *printer) ([]byte, error) { return p.join(dst, 0, nil) }))
	s.Define("concat_ws(text, any...) text", "As concat, with the first argument between the others.", kernel.SeesNulls,
		withPrinter(func(dst []byte, p *printer) ([]byte, error) {
			if p.IsNull(0) {
				p.SetNull()
			}
			return p.join(dst, 1, p.Text(0))
		}))
	format := withPrinter(func(dst []byte, p *printer) ([]byte, error) { return p.format(dst) })
	s.Define("format(text) text", "The template, with % for each %%.", kernel.SeesNulls, format)
	s.Define("format(text, any...) text", "Puts the arguments in place of %s, %I (an identifier) and %L (a literal).", kernel.SeesNulls, format)

	s.Define("quote_ident(text) text", "The text as an SQL identifier, quoted if it must be.", 0, mapTexts(appendIdentifier))
	for _, param := range []string{"text", "anynonarray"} {
		s.Define("quote_literal("+param+") text", "The argument as an SQL string literal.", 0, mapTexts(appendLiteral))
		s.Define("quote_nullable("+param+") text", "As quote_literal, but NULL gives the word NULL.", kernel.SeesNulls,
			kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
				return appendNullable(dst, c.Text(0), c.IsNull(0)), nil
			}))
	}
}

func appendIdentifier(dst, s []byte) []byte { return append(dst, parser.QuoteIdent(string(s))...) }

func appendLiteral(dst, s []byte) []byte {
	if bytes.IndexByte(s, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, b := range s {
		if dst = append(dst, b); b == '\'' || b == '\\' {
			dst = append(dst, b)
		}
	}
	return append(dst, '\'')
}

func appendNullable(dst, s []byte, isNull bool) []byte {
	if isNull {
		return append(dst, "NULL"...)
	}
	return appendLiteral(dst, s)
}

// A printer gives the text forms of a call's arguments, whatever their kinds.
type printer struct {
	*kernel.Call
	formatters []form.Formatter
	scratch    []byte
	template   []byte // what format has yet to read
	next       int    // the argument that format takes next
}

func withPrinter(rule func(dst []byte, p *printer) ([]byte, error)) kernel.Kernel {
	return kernel.Once(func(c *kernel.Call) kernel.Kernel {
		p := &printer{Call: c}
		for _, arg := range c.Args {
			p.formatters = append(p.formatters, form.TextFormatter(arg.Kind, c.Zone))
		}
		return kernel.Texts(func(dst []byte, _ *kernel.Call) ([]byte, error) { return rule(dst, p) })
	})
}

// print returns an argument's text form, which is empty for NULL and lasts until the next call.
func (p *printer) print(arg int) []byte {
	if p.IsNull(arg) {
		return nil
	}
	if p.Args[arg].Kind.IsText() {
		return p.Text(arg)
	}
	p.scratch = p.formatters[arg](p.scratch[:0], p.Args[arg], p.Row)
	return p.scratch
}

func (p *printer) join(dst []byte, first int, separator []byte) ([]byte, error) {
	var before []byte
	start := len(dst)
	for arg := first; arg < len(p.Args); arg++ {
		if p.IsNull(arg) {
			continue
		}
		text := p.print(arg)
		if vector.IsTooLong(len(dst) - start + len(before) + len(text)) {
			return nil, kernel.ErrTooLong
		}
		dst, before = append(append(dst, before...), text...), separator
	}
	return dst, nil
}

func (p *printer) format(dst []byte) (_ []byte, err error) {
	if p.IsNull(0) {
		p.SetNull()
	}
	p.template, p.next = p.Text(0), 1
	for origin := len(dst); err == nil; {
		literal, rest, found := bytes.Cut(p.template, []byte("%"))
		dst, p.template = append(dst, literal...), rest
		switch {
		case !found:
			return dst, nil
		case p.skip('%'):
			dst = append(dst, '%')
		default:
			dst, err = p.convert(dst, origin)
		}
	}
	return nil, err
}

// convert carries out one specifier, [position$][-][width]type, where the width may be * or *position$.
func (p *printer) convert(dst []byte, origin int) ([]byte, error) {
	position, err := p.position()
	if err != nil {
		return nil, err
	}
	width, err := p.width()
	if err != nil {
		return nil, err
	}
	if len(p.template) == 0 || !bytes.ContainsAny(p.template[:1], "sIL") {
		return nil, p.errSpecifier()
	}
	arg, err := p.take(position)
	if err != nil {
		return nil, err
	}
	start, text := len(dst), p.print(arg)
	switch {
	case vector.IsTooLong(start - origin + max(len(text), width, -width)):
		return nil, kernel.ErrTooLong
	case p.skip('s'):
		dst = append(dst, text...)
	case p.skip('L'):
		dst = appendNullable(dst, text, p.IsNull(arg))
	case p.skip('I') && p.IsNull(arg):
		return nil, sqlerr.New(pgerrcode.NullValueNotAllowedDataException, "null values cannot be formatted as an SQL identifier")
	default:
		dst = appendIdentifier(dst, text)
	}
	return justify(dst, start, width), nil
}

// justify fills dst[start:] with spaces to a width: on the left or, if that is negative, on the right.
func justify(dst []byte, start, width int) []byte {
	end, missing := len(dst), max(0, max(width, -width)-countCharacters(dst[start:]))
	dst = appendCycled(dst, space, missing)
	if width > 0 {
		dst = slices.Insert(dst[:end], start, dst[end:]...)
	}
	return dst
}

func (p *printer) skip(b byte) bool {
	found := len(p.template) > 0 && p.template[0] == b
	if found {
		p.template = p.template[1:]
	}
	return found
}

func (p *printer) number() (n int, err error) {
	for ; len(p.template) > 0 && isDigit(p.template[0]); p.template = p.template[1:] {
		if n = 10*n + int(p.template[0]-'0'); n > math.MaxInt32 {
			return 0, sqlerr.New(pgerrcode.NumericValueOutOfRange, "number is out of range")
		}
	}
	return n, nil
}

// position reads n$. It returns 0 if that is not there.
func (p *printer) position() (int, error) {
	before := p.template
	n, err := p.number()
	switch {
	case err != nil || len(p.template) == len(before) || !p.skip('$'):
		p.template = before
		return 0, err
	case n == 0:
		return 0, errParameter("format specifies argument 0, but arguments are numbered from 1")
	}
	return n, nil
}

// width reads the flag and the width, which it makes negative to align on the left.
func (p *printer) width() (width int, err error) {
	left := false
	for p.skip('-') {
		left = true
	}
	if p.skip('*') {
		width, err = p.widthArgument()
	} else {
		width, err = p.number()
	}
	if left {
		width = min(width, -width)
	}
	return width, err
}

func (p *printer) widthArgument() (int, error) {
	position, err := p.position()
	if err != nil {
		return 0, err
	}
	arg, err := p.take(position)
	if err != nil || p.IsNull(arg) {
		return 0, err
	}
	width, err := form.TextParser(vector.Int4.Type(), p.Zone)(nil, p.print(arg))
	return int(width), err
}

// take returns the argument at a position or, for 0, the one after the last that was taken.
func (p *printer) take(position int) (int, error) {
	if position > 0 {
		p.next = position
	}
	if p.next >= len(p.Args) {
		return 0, errParameter("too few arguments for format()")
	}
	p.next++
	return p.next - 1, nil
}

func (p *printer) errSpecifier() error {
	err := errParameter("unterminated format() type specifier")
	if r, size := utf8.DecodeRune(p.template); size > 0 {
		err = errParameter(`unrecognized format() type specifier "%c"`, r)
	}
	return err.WithHint(`For a single "%%" use "%%%%".`)
}
