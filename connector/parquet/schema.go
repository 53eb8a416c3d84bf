package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/streamsql/streamsql/vector"
)

// maxDepth bounds the nesting of a schema.
const maxDepth = 100

// A node is a field of the schema.
type node struct {
	format.SchemaElement
	children []*node
	// The levels of an entry in which it is present, and of one that repeats it.
	definition, repetition int32
	firstLeaf, endLeaf     int
	meaning                // of a leaf
}

type schemaReader struct {
	elements []format.SchemaElement // those that are left, depth first
	leaves   int
}

func (s *schemaReader) read(parent *node, depth int) *node {
	check(depth < maxDepth, "its schema is nested too deeply")
	n := &node{SchemaElement: s.elements[0], firstLeaf: s.leaves}
	if s.elements = s.elements[1:]; parent != nil {
		n.definition = parent.definition + int32(vector.BoolWord(n.RepetitionType.V != format.Required))
		n.repetition = parent.repetition + int32(vector.BoolWord(n.repeats()))
	}
	for range n.NumChildren.V {
		n.children = append(n.children, s.read(n, depth+1))
	}
	if n.isLeaf() && parent != nil {
		n.meaning = meaningOf(&n.SchemaElement)
		s.leaves++
	}
	n.endLeaf = s.leaves
	return n
}

func (n *node) isLeaf() bool  { return len(n.children) == 0 }
func (n *node) repeats() bool { return n.RepetitionType.V == format.Repeated }
func (n *node) isFlat() bool  { return n.isLeaf() && !n.repeats() }

func (n *node) wraps(types ...deprecated.ConvertedType) bool {
	for _, t := range types {
		if n.ConvertedType.Valid && n.ConvertedType.V == t {
			return true
		}
	}
	return false
}

func (n *node) isList() bool {
	return len(n.children) == 1 && n.children[0].repeats() && (n.LogicalType.V.List != nil || n.wraps(deprecated.List))
}

func (n *node) isMap() bool {
	return len(n.children) == 1 && n.children[0].repeats() && len(n.children[0].children) == 2 &&
		(n.LogicalType.V.Map != nil || n.wraps(deprecated.Map, deprecated.MapKeyValue))
}

// element returns a list's. Older writers repeat the element itself, and newer ones a group around it.
func (n *node) element() *node {
	repeated := n.children[0]
	if len(repeated.children) != 1 || repeated.children[0].repeats() || repeated.Name == "array" || repeated.Name == n.Name+"_tuple" {
		return repeated
	}
	return repeated.children[0]
}

func (n *node) sqlType() vector.Type {
	switch {
	case n.isFlat():
		return n.natural
	case n.isLeaf():
		return n.natural.Array()
	case n.isList() && !n.repeats() && n.element().isLeaf():
		return n.element().natural.Array()
	}
	return vector.JSONB.Type()
}

func (n *node) eachLeaf(visit func(*node)) {
	if n.isLeaf() {
		visit(n)
	}
	for _, child := range n.children {
		child.eachLeaf(visit)
	}
}
