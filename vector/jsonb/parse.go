package jsonb

import (
	"bytes"

	"github.com/streamsql/streamsql/vector/numeric"
)

// Validate refuses UTF-8 text that is not JSON.
func Validate(text []byte) error {
	w := walker{text: text}
	return w.document()
}

// Parse appends the Value of UTF-8 text. After an error it returns dst as it was.
func Parse(dst, text []byte) ([]byte, error) {
	w := walker{text: text, builder: newBuilder(dst)}
	return w.builder.finish(w.document())
}

// addToken adds a literal or a number.
func (b *builder) addToken(token []byte) error {
	switch token[0] {
	case 't':
		b.addScalar(Boolean, []byte{1})
	case 'f':
		b.addScalar(Boolean, []byte{0})
	case 'n':
		b.begin(Null)
	default:
		return b.addNumber(token)
	}
	return nil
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
