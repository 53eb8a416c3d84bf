package jsonl

import (
	"bytes"
	"encoding/binary"

	"github.com/streamsql/streamsql/vector/jsonb"
)

// Keys beyond these limits, such as identifiers used as keys, are read each time and not remembered.
const maxKeys, maxKeySize = 4096, 256

// A key is all that stands between two values, such as `{"id":` or `, "price":`, or after the last: `}`.
type key struct {
	text        []byte
	words, mask [2]uint64 // the start of text, to compare with no call
	closes      bool

	column           *column // nil if it matches none
	exact, ambiguous bool

	next *key // the one that last followed it
}

const keyWordBytes = 16

func (k *key) isAt(data []byte, at int) bool { return bytes.HasPrefix(data[at:], k.text) }

// wordsAreAt is a quick isAt that may miss: it is false for a long key, and near the end of data.
func (k *key) wordsAreAt(data []byte, at int) bool {
	if at+keyWordBytes > len(data) {
		return false
	}
	next := data[at : at+keyWordBytes]
	return (binary.LittleEndian.Uint64(next)&k.mask[0]^k.words[0])|(binary.LittleEndian.Uint64(next[8:])&k.mask[1]^k.words[1]) == 0
}

// keys remembers those that a decoder has met.
type keys struct {
	columns []column
	known   map[string]*key
	start   key // comes before a record's first
	passing key // the last that was not remembered
	name    []byte
}

// read returns the key at the offset, and expects it after previous from now on. It returns nil for bad syntax.
func (ks *keys) read(data []byte, at int, previous *key) *key {
	name, end := cutKey(data, at, previous == &ks.start)
	if end < 0 {
		return nil
	}
	text := data[at:end]
	k := ks.known[string(text)]
	if k == nil {
		ks.passing = key{text: text, closes: name == nil}
		if name != nil {
			ks.match(&ks.passing, name)
		}
		if len(ks.known) == maxKeys || len(text) > maxKeySize {
			return &ks.passing
		}
		k = ks.remember(ks.passing)
	}
	previous.next = k
	return k
}

func (ks *keys) remember(k key) *key {
	k.text = bytes.Clone(k.text)
	for i, c := range k.text[:min(len(k.text), keyWordBytes)] {
		k.words[i/8] |= uint64(c) << (i % 8 * 8)
		k.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	if len(k.text) > keyWordBytes {
		k.mask = [2]uint64{} // so that words never match
	}
	ks.known[string(k.text)] = &k
	return &k
}

// match finds the column that has a key's name exactly, or else but for case.
func (ks *keys) match(k *key, quoted []byte) {
	var err error
	if ks.name, err = jsonb.AppendUnescaped(ks.name[:0], quoted[1:len(quoted)-1]); err != nil {
		return // no column's name has such a character
	}
	for i := range ks.columns {
		switch c := &ks.columns[i]; {
		case bytes.Equal(ks.name, c.name):
			k.column, k.exact, k.ambiguous = c, true, false
			return
		case bytes.EqualFold(ks.name, c.name):
			k.column, k.ambiguous = c, k.column != nil
		}
	}
}

// cutKey returns the quoted name in the key at the offset, or nil at a closing brace. end is negative for bad syntax.
func cutKey(data []byte, at int, first bool) (name []byte, end int) {
	at = skipBlanks(data, at)
	switch c := byteAt(data, at); {
	case c == '}' && !first:
		return nil, at + 1
	case first && c != '{' || !first && c != ',':
		return nil, -1
	}
	if at = skipBlanks(data, at+1); byteAt(data, at) != '"' {
		return nil, -1
	}
	if end, _ = skipValue(data, at); end < 0 {
		return nil, -1
	}
	colon := skipBlanks(data, end)
	if byteAt(data, colon) != ':' {
		return nil, -1
	}
	return data[at:end], colon + 1
}
