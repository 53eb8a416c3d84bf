package jsonb

import (
	"bytes"
	"iter"
	"strconv"
)

// A Document is a json or a jsonb. What its methods return is a slice of it.
type Document[D any] interface {
	Value | Text
	Trim() D
	Type() Type
	Len() int
	Field(key []byte) D
	Element(index int) D
	Members() iter.Seq2[D, D]
	AppendUnquoted(dst []byte) []byte
	// CheckEscapes must pass before Field or AppendUnquoted is used on the document or a part of it.
	CheckEscapes() error
}

// Step follows one element of a path: a key of an object, or the spelled index of an array.
func Step[D Document[D]](d D, step []byte) D {
	if d.Type() != Array {
		return d.Field(step)
	}
	if index, ok := parseIndex(step); ok {
		return d.Element(index)
	}
	return nil
}

func parseIndex(step []byte) (index int, ok bool) {
	n, err := strconv.ParseInt(string(bytes.TrimLeft(step, " \t\n\v\f\r")), 10, 32)
	return int(n), err == nil
}

// position counts a negative index from the end of n elements, and reports whether it names one.
func position(index, n int) (i int, ok bool) {
	if index < 0 {
		index += n
	}
	return index, index >= 0 && index < n
}
