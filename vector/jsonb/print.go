package jsonb

import (
	"strconv"

	"github.com/streamsql/streamsql/memory/ceiling"
)

// AppendText appends the text form.
func (v Value) AppendText(dst []byte) []byte { return printer{}.append(dst, v, 0) }

// AppendPretty appends the text form with each member on a line of its own.
func (v Value) AppendPretty(dst []byte) ([]byte, error) {
	p := printer{pretty: true, limit: len(dst) + min(MaxSize, ceiling.Bytes())}
	out := p.append(dst, v, 0)
	if ceiling.Enforce(len(out) - len(dst)); len(out) > p.limit {
		return dst, errTooLarge
	}
	return out, nil
}

type printer struct {
	pretty bool
	limit  int // where indenting stops, since it can multiply the size by the depth
}

func (p printer) append(dst []byte, v Value, depth int) []byte {
	switch v.Type() {
	case String:
		return AppendQuoted(dst, v.body())
	case Number:
		return append(dst, v.body()...)
	case Boolean:
		return strconv.AppendBool(dst, v.Bool())
	case Array:
		return append(p.appendItems(append(dst, '['), v, depth), ']')
	case Object:
		return append(p.appendItems(append(dst, '{'), v, depth), '}')
	}
	return append(dst, "null"...)
}

func (p printer) appendItems(dst []byte, v Value, depth int) []byte {
	c := v.container()
	for i := range c.count() {
		switch {
		case i%2 == 1 && v.Type() == Object:
			dst = append(dst, ": "...)
		case i == 0:
			dst = p.breakLine(dst, depth+1)
		case p.pretty:
			dst = p.breakLine(append(dst, ','), depth+1)
		default:
			dst = append(dst, ", "...)
		}
		dst = p.append(dst, c.item(i), depth+1)
	}
	return p.breakLine(dst, depth)
}

func (p printer) breakLine(dst []byte, depth int) []byte {
	if p.pretty && len(dst) <= p.limit {
		dst = append(dst, '\n')
		for range depth {
			dst = append(dst, "    "...)
		}
	}
	return dst
}
