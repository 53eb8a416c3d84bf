package builtin

import (
	"strconv"
	"sync"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// A Coercion says how freely a value may change its type.
type Coercion uint8

// The coercions. Each allows what those before it do.
const (
	Implicit   Coercion = iota // to fit a function, or the other arms of a CASE
	Assignment                 // to fit a column
	Explicit                   // where a cast is written
	impossible
)

// Relabel is the cast between kinds whose words mean the same. An evaluator need not run it.
var Relabel = &kernel.Function{Traits: kernel.Trivial, Kernel: identity}

type cast struct {
	coercion Coercion
	function *kernel.Function
}

// A castTable holds the casts that do not go through the text form.
type castTable map[[2]vector.Kind]cast

var casts = sync.OnceValue(func() castTable {
	t := castTable{}
	t.defineJSONCasts()
	t.defineNumberCasts()
	t.defineTimeCasts()
	t.defineTimeOfDayCasts()
	t.defineCharCasts()
	t.defineByteaCasts()
	t.defineSystemCasts()
	t.defineNetworkCasts()
	t.define(kinds{vector.Int4}, kinds{vector.Bool}, Explicit, kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return vector.BoolWord(x != 0) })
		return nil
	})
	t.relabel(vector.Bool, vector.Int4, Explicit)
	t.define(kinds{vector.Bool}, kinds{vector.Text, vector.Varchar, vector.Char}, Assignment, kernel.Safe,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return strconv.AppendBool(dst, c.Int(0) != 0), nil }))
	t.relabel(vector.Text, vector.Varchar, Implicit)
	t.relabel(vector.Varchar, vector.Text, Implicit)
	return t
})

func (t castTable) define(from, to kinds, coercion Coercion, traits kernel.Traits, k kernel.Kernel) {
	f := &kernel.Function{Traits: traits, Kernel: k}
	for _, source := range from {
		for _, target := range to {
			t[[2]vector.Kind{source, target}] = cast{coercion, f}
		}
	}
}

func (t castTable) relabel(from, to vector.Kind, coercion Coercion) {
	t[[2]vector.Kind{from, to}] = cast{coercion, Relabel}
}

func findCast(from, to vector.Kind) cast {
	if from == to {
		return cast{Implicit, Relabel}
	}
	if c, ok := casts()[[2]vector.Kind{from, to}]; ok {
		return c
	}
	switch {
	case from == vector.Unknown:
		return cast{Implicit, fromText}
	case from.AsArray().IsArray() && to.IsArray():
		return elementwise(findCast(from.AsArray().Element(), to.Element()))
	case CategoryOf(to) == Strings:
		return cast{Assignment, toText}
	case CategoryOf(from) == Strings:
		return cast{Explicit, fromText}
	}
	return cast{coercion: impossible}
}

// CoercionOf returns the least coercion that allows a cast. If none does, it is above Explicit.
func CoercionOf(from, to vector.Kind) Coercion { return findCast(from, to).coercion }

// CastFunction returns what computes a cast, or nil. A cast changes the kind or applies a modifier, never both.
func CastFunction(from vector.Kind, to vector.Type, explicit bool) *kernel.Function {
	switch {
	case !to.Modified:
		return findCast(from, to.Kind).function
	case from != to.Kind:
		return nil
	case explicit:
		return fitExplicitly
	}
	return fitOnAssignment
}

var fitExplicitly, fitOnAssignment = fitModifier(true), fitModifier(false)

func fitModifier(explicit bool) *kernel.Function {
	return &kernel.Function{Kernel: kernel.Once(func(c *kernel.Call) kernel.Kernel {
		fit := form.ModifierFitter(c.Type, explicit)
		if fit == nil {
			return identity
		}
		return kernel.Words(func(c *kernel.Call) (int64, error) { return fit(&c.Out, c.Args[0], c.Row) })
	})}
}

var fromText = &kernel.Function{Kernel: kernel.Once(func(c *kernel.Call) kernel.Kernel {
	parse := form.TextParser(c.Type, c.Zone)
	return kernel.Words(func(c *kernel.Call) (int64, error) { return parse(&c.Out, c.Text(0)) })
})}

var toText = &kernel.Function{Traits: kernel.Safe, Kernel: kernel.Once(func(c *kernel.Call) kernel.Kernel {
	format := form.TextFormatter(c.Args[0].Kind, c.Zone)
	return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return format(dst, c.Args[0], c.Row), nil })
})}
