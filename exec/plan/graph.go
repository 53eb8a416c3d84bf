// Package plan describes a dataflow as immutable data.
//
// Columns are positions. A view's Graph is stored as JSON and run as it is by every later release,
// so a field's name and meaning may not change, and the zero value of a new one must mean what
// older plans did.
package plan

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/streamsql/streamsql/vector"
)

// A Graph is nodes in topological order. The last gives the result.
type Graph struct {
	Nodes []Node
	Zone  string // the TimeZone in which expressions are evaluated
	// FromNow leaves out the history that its inputs have when it begins.
	FromNow bool `json:",omitempty"`
	Triggers
}

// Root returns the node that gives the result.
func (g *Graph) Root() *Node { return &g.Nodes[len(g.Nodes)-1] }

// Relations returns those of the catalog that the graph reads or listens to.
func (g *Graph) Relations() []uint64 {
	ids := g.Signals()
	for _, node := range g.Nodes {
		if scan, ok := node.Op.(*Scan); ok && scan.File == nil {
			ids = append(ids, scan.Relation)
		}
	}
	return ids
}

// A Node is an operator and its inputs. One with no inputs is a Scan, Values, Feed or Endless.
type Node struct {
	Op    Op
	From  []Edge
	Kinds []vector.Kind // of its output
	// Lag is how far the watermark that the node passes on trails the one that it receives.
	Lag int64
}

// An Op says what a node does. Every one is listed in ops.
type Op interface{ op() }

// An Exchange says which worker gets a row that crosses an edge.
type Exchange string

// The exchanges.
const (
	Forward Exchange = ""       // the worker that has it
	Keyed   Exchange = "keyed"  // the owner of its key
	Gather  Exchange = "gather" // the first worker, in arrival order
	// Broadcast gives it to every worker. It is only for snapshots, since each keeps a copy.
	Broadcast Exchange = "broadcast"
)

// An Edge brings a node the output of an earlier one.
type Edge struct {
	Node     int
	Exchange Exchange `json:",omitempty"`
	Keys     []int    `json:",omitempty"`
	// InPlace says that each row of a Keyed edge is on its key's owner already.
	InPlace bool `json:",omitempty"`
	// Aside keeps the input from holding back the node's watermark, or its end.
	Aside bool `json:",omitempty"`
}

// Name returns the name under which an operator is stored and explained.
func Name(op Op) string { return reflect.TypeOf(op).Elem().Name() }

type storedNode struct {
	Name  string
	Op    json.RawMessage
	From  []Edge        `json:",omitempty"`
	Kinds []vector.Kind `json:",omitempty"`
	Lag   int64         `json:",omitempty"`
}

// MarshalJSON stores the node with its operator's name.
func (n Node) MarshalJSON() ([]byte, error) {
	op, err := json.Marshal(n.Op)
	if err != nil {
		return nil, err
	}
	return json.Marshal(storedNode{Name(n.Op), op, n.From, n.Kinds, n.Lag})
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (n *Node) UnmarshalJSON(text []byte) error {
	var stored storedNode
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	for _, known := range ops {
		if Name(known) == stored.Name {
			op := reflect.New(reflect.TypeOf(known).Elem()).Interface().(Op)
			*n = Node{op, stored.From, stored.Kinds, stored.Lag}
			return json.Unmarshal(stored.Op, op)
		}
	}
	return fmt.Errorf("a stored plan has the unknown operator %q", stored.Name)
}
