package jsonb

import (
	"bytes"

	"github.com/streamsql/streamsql/vector/numeric"
)

// Validate refuses UTF-8 text that is not JSON.
func Validate(text []byte) error {
	p := parser{scanner: scanner{text: text}}
	return p.document()
}

// SkipValue validates the value that starts at the offset, and returns where it ends.
func SkipValue(text []byte, at int) (end int, err error) {
	p := parser{scanner: scanner{text: text, end: at}}
	if err := p.next(); err != nil {
		return 0, err
	}
	switch p.kind {
	case '[':
		err = p.members(Array, ']', 1)
	case '{':
		err = p.members(Object, '}', 1)
	case ']', '}', ',', ':', endToken:
		err = p.errExpected("JSON value")
	}
	return p.end, err
}

// Parse appends the Value of UTF-8 text. After an error it returns dst as it was.
func Parse(dst, text []byte) ([]byte, error) {
	p := parser{scanner: scanner{text: text}, builder: newBuilder(dst)}
	return p.builder.finish(p.document())
}

// Each method of a parser starts at the first token of its construct, and ends past the last.
type parser struct {
	scanner
	builder *builder // nil if the text is only checked
}

func (p *parser) document() error {
	if err := p.next(); err != nil {
		return err
	}
	if err := p.value(0); err != nil || p.kind == endToken {
		return err
	}
	return p.errExpected("end of input")
}

func (p *parser) value(depth int) error {
	switch p.kind {
	case '[':
		return p.container(Array, ']', depth+1)
	case '{':
		return p.container(Object, '}', depth+1)
	case ']', '}', ',', ':', endToken:
		return p.errExpected("JSON value")
	}
	if p.builder != nil {
		if err := p.buildScalar(); err != nil {
			return err
		}
	}
	return p.next()
}

func (p *parser) container(t Type, closer byte, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	var f frame
	if p.builder != nil {
		f = p.builder.open(t)
	}
	if err := p.members(t, closer, depth); err != nil {
		return err
	}
	if p.builder != nil {
		p.builder.close(f)
	}
	return p.next()
}

// members reads from the opening bracket up to the closing one.
func (p *parser) members(t Type, closer byte, depth int) error {
	for first := true; ; first = false {
		if err := p.next(); err != nil || first && p.kind == closer {
			return err
		}
		if t == Object {
			if err := p.key(first); err != nil {
				return err
			}
		}
		if err := p.value(depth); err != nil || p.kind == closer {
			return err
		}
		if p.kind != ',' {
			return p.errExpected(`"," or "` + string(closer) + `"`)
		}
	}
}

// key reads a key and its colon.
func (p *parser) key(first bool) error {
	switch {
	case p.kind != '"' && first:
		return p.errExpected(`string or "}"`)
	case p.kind != '"':
		return p.errExpected("string")
	}
	if err := p.value(0); err != nil {
		return err
	}
	if p.kind != ':' {
		return p.errExpected(`":"`)
	}
	return p.next()
}

func (p *parser) buildScalar() (err error) {
	switch b, token := p.builder, p.token(); p.kind {
	case '"':
		b.begin(String)
		b.out, err = AppendUnescaped(b.out, token[1:len(token)-1])
	case numberToken:
		return b.addNumber(token)
	case 't':
		b.addScalar(Boolean, []byte{1})
	case 'f':
		b.addScalar(Boolean, []byte{0})
	default:
		b.begin(Null)
	}
	return err
}

func (b *builder) addNumber(token []byte) error {
	if isCanonicalNumber(token) {
		b.addScalar(Number, token)
		return nil
	}
	n, err := numeric.Parse(token)
	if err != nil {
		return err
	}
	b.begin(Number)
	b.out = n.AppendText(b.out)
	return b.checkSize() // a short exponent makes a long number
}

// isCanonicalNumber reports whether a JSON number surely is the text form of a numeric.
func isCanonicalNumber(token []byte) bool {
	const wellWithinLimits = 1000
	for _, c := range token {
		if c > '9' {
			return false // an exponent
		}
	}
	return len(token) < wellWithinLimits && !bytes.HasPrefix(token, []byte("-0"))
}
