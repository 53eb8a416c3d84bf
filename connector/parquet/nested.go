package parquet

import (
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
	"github.com/streamsql/streamsql/vector/jsonb"
)

// A leafCursor goes through the entries of a chunk, a page at a time.
type leafCursor struct {
	pageReader
	target
	json       *form.JSONWriter
	dictionary values
	pages      []*page // those after the piece's

	piece     *piece
	at, count int
}

// levels returns those of the next entry. Past the end they are zero.
func (c *leafCursor) levels() (repetition, definition int32) {
	for ; c.at == c.count; c.pages = c.pages[1:] {
		if len(c.pages) == 0 {
			return 0, 0
		}
		c.piece, c.at, c.count = c.readPiece(c.pages[0], c.target, c.dictionary), 0, c.pages[0].count
	}
	repetition, definition = c.leaf.repetition, c.leaf.definition
	if len(c.repetitions) > 0 {
		repetition = c.repetitions[c.at]
	}
	if len(c.definitions) > 0 {
		definition = c.definitions[c.at]
	}
	return repetition, definition
}

// next moves over an entry, and returns its place in the piece's values.
func (c *leafCursor) next() int32 {
	c.levels()
	check(c.at < c.count, "a column has too few values")
	c.at++
	return c.piece.pick(c.at - 1)
}

// An assembler rewrites a nested field's rows as JSON.
type assembler struct {
	cursors   []*leafCursor
	firstLeaf int
	out       []byte
	fault     error // of the row
}

// readNested decodes a field's part of a row group, as a row may go on from one page to the next.
func (f *File) readNested(r *pageReader, group int, t target) *piece {
	a := assembler{firstLeaf: t.leaf.firstLeaf}
	t.leaf.eachLeaf(func(leaf *node) {
		c := &leafCursor{pageReader: pageReader{file: r.file}, target: target{leaf, leaf.natural, t.spelling}}
		var dictionary *page
		if dictionary, c.pages = f.listPages(r.file, group, leaf); dictionary != nil {
			c.dictionary = c.readDictionary(dictionary, c.target)
		}
		c.json, a.cursors = form.NewJSONWriter(leaf.natural.Kind, t.spelling.Zone), append(a.cursors, c)
	})
	p, levels := new(piece), []int32(nil)
	for range f.groups[group].NumRows {
		start := len(a.out)
		a.fault = nil
		a.field(t.leaf)
		present := string(a.out[start:]) != "null"
		if levels = append(levels, int32(vector.BoolWord(present))); present {
			if p.AppendWord(vector.Span(start, len(a.out)-start)); a.fault != nil {
				p.fail(p.Len()-1, a.fault)
			}
		}
	}
	present := p.Len()
	p.Data = a.out
	p.convert(vector.JSON.Type(), t.t, t.spelling)
	p.AppendWord(0)
	p.markNulls(levels, 1)
	p.spread(len(levels), present)
	return p
}

func (a *assembler) levels(n *node) (repetition, definition int32) {
	return a.cursors[n.firstLeaf-a.firstLeaf].levels()
}

// skipsAbsent moves over the one entry that each leaf has for a field that is not there.
func (a *assembler) skipsAbsent(n *node) bool {
	if _, definition := a.levels(n); definition >= n.definition {
		return false
	}
	for _, c := range a.cursors[n.firstLeaf-a.firstLeaf : n.endLeaf-a.firstLeaf] {
		c.next()
	}
	return true
}

func (a *assembler) field(n *node) {
	switch {
	case n.repeats():
		a.repeat(n, "[]", func() { a.value(n) })
	case a.skipsAbsent(n):
		a.out = append(a.out, "null"...)
	default:
		a.value(n)
	}
}

func (a *assembler) repeat(n *node, brackets string, item func()) {
	a.out = append(a.out, brackets[0])
	for start, more := len(a.out), !a.skipsAbsent(n); more; {
		item()
		if len(a.out)-start > record.MaxSize {
			panic(sqlerr.Unsupported("a Parquet list or map of over %d MB", record.MaxSize>>20))
		}
		repetition, _ := a.levels(n)
		if more = repetition >= n.repetition; more {
			a.out = append(a.out, ',')
		}
	}
	a.out = append(a.out, brackets[1])
}

func (a *assembler) value(n *node) {
	switch {
	case n.isLeaf():
		a.scalar(a.cursors[n.firstLeaf-a.firstLeaf])
	case n.LogicalType.V.Variant != nil:
		panic(sqlerr.Unsupported("Parquet's type VARIANT"))
	case n.isList() && n.element() == n.children[0]:
		a.field(n.children[0])
	case n.isList():
		a.repeat(n.children[0], "[]", func() { a.field(n.element()) })
	case n.isMap():
		a.repeat(n.children[0], "{}", func() { a.entry(n.children[0]) })
	default:
		for i, child := range n.children {
			a.out = append(jsonb.AppendQuoted(append(a.out, "{,"[min(i, 1)]), []byte(child.Name)), ':')
			a.field(child)
		}
		a.out = append(a.out, '}')
	}
}

func (a *assembler) entry(pair *node) {
	start := len(a.out)
	if a.field(pair.children[0]); a.out[start] != '"' {
		a.out = jsonb.AppendQuoted(a.out[:start], []byte(string(a.out[start:])))
	}
	a.out = append(a.out, ':')
	a.field(pair.children[1])
}

func (a *assembler) scalar(c *leafCursor) {
	i := c.next()
	if err := c.piece.faults[i]; err != nil {
		a.fault, a.out = err, append(a.out, '0')
	} else {
		a.out = c.json.Append(a.out, &c.piece.Vector, int(i))
	}
}
