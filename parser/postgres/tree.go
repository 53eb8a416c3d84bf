package postgres

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"sync"
)

// A node is a value in the C parser's tree: a struct, a list or a scalar. Fields that are zero are absent,
// except enumerations. Every method takes a nil node for an absent one.
type node struct {
	key         string // the field that holds it; empty in a list
	kind        string // a struct's type, where the field allows several
	text        string // a scalar
	child, next *node
	read        bool
}

// peek returns a field without marking it as read.
func (n *node) peek(key string) *node {
	if n == nil {
		return nil
	}
	for c := n.child; c != nil; c = c.next {
		if c.key == key {
			return c
		}
	}
	return nil
}

func (n *node) mark() *node {
	if n != nil {
		n.read = true
	}
	return n
}

func (n *node) get(key string) *node { return n.peek(key).mark() }

func (n *node) flag(key string) bool { return n.get(key) != nil }

func (n *node) str(key string) string {
	if field := n.get(key); field != nil {
		return field.text
	}
	return ""
}

func (n *node) integer(key string) int {
	field := n.get(key)
	if field == nil {
		return 0
	}
	value, _ := strconv.Atoi(field.text) // C printed it with %d
	return value
}

func (n *node) is(kind string) bool { return n != nil && n.kind == kind }

// first returns a list's first item.
func (n *node) first() *node {
	if n == nil {
		return nil
	}
	return n.child.mark()
}

// items yields a list's items.
func (n *node) items() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for item := n.first(); item != nil && yield(item); {
			item = item.next.mark()
		}
	}
}

func (n *node) count() (items int) {
	if n != nil {
		for item := n.child; item != nil; item = item.next {
			items++
		}
	}
	return items
}

// accept marks all that is under n as read, because it changes nothing.
func (n *node) accept() {
	for item := range n.items() {
		item.accept()
	}
}

// each lowers the items of a list. It returns nil if there are none.
func each[T any](list *node, lower func(*node) T) []T {
	if list == nil || list.child == nil {
		return nil
	}
	results := make([]T, 0, list.count())
	for item := range list.items() {
		results = append(results, lower(item))
	}
	return results
}

// A tree reads the JSON that the C library prints, which is well formed and has no white space.
// General decoders are several times slower, or stop at a depth far short of lexer.MaxDepth.
type tree struct {
	rest string
	slab []node
}

const slabNodes = 1024

var trees = sync.Pool{New: func() any { return new(tree) }}

func newTree() *tree { return trees.Get().(*tree) }

// release ends the life of the tree's nodes. Their strings last.
func (t *tree) release() {
	clear(t.slab)
	t.rest, t.slab = "", t.slab[:0]
	trees.Put(t)
}

func (t *tree) read(printed string) *node {
	t.rest = printed
	return t.value("")
}

func (t *tree) value(key string) *node {
	if len(t.slab) == cap(t.slab) {
		t.slab = make([]node, 0, slabNodes)
	}
	t.slab = t.slab[:len(t.slab)+1]
	n := &t.slab[len(t.slab)-1]
	n.key = key
	switch t.rest[0] {
	case '"':
		n.text = t.quoted()
	case '[':
		t.members(n, false)
	case '{':
		// {"Kind":{fields}} is one node. Only the names of types start with a capital.
		if t.rest[1] == '"' && 'A' <= t.rest[2] && t.rest[2] <= 'Z' {
			t.rest = t.rest[1:]
			n.kind = t.key()
			t.members(n, true)
			t.rest = t.rest[1:]
		} else {
			t.members(n, true)
		}
	default:
		end := 1
		for t.rest[end] != ',' && !closes(t.rest[end]) {
			end++
		}
		n.text, t.rest = t.rest[:end], t.rest[end:]
	}
	return n
}

func closes(c byte) bool { return c == '}' || c == ']' }

// members reads an object or an array, with its brackets.
func (t *tree) members(parent *node, keyed bool) {
	t.rest = t.rest[1:]
	for link := &parent.child; !closes(t.rest[0]); link = &(*link).next {
		key := ""
		if keyed {
			key = t.key()
		}
		*link = t.value(key)
		t.rest = strings.TrimPrefix(t.rest, ",")
	}
	t.rest = t.rest[1:]
}

// key reads "key": in which nothing is escaped.
func (t *tree) key() (key string) {
	colon := strings.IndexByte(t.rest, ':')
	key, t.rest = t.rest[1:colon-1], t.rest[colon+1:]
	return key
}

func (t *tree) quoted() string {
	end, escaped := 1, false
	for ; t.rest[end] != '"'; end++ {
		if t.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	literal := t.rest[:end+1]
	t.rest = t.rest[end+1:]
	if !escaped {
		return literal[1:end]
	}
	var text string
	_ = json.Unmarshal([]byte(literal), &text) // a well-formed string cannot fail
	return text
}
