package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/array"
)

// elementwise returns the cast between arrays that applies a cast to each element.
func elementwise(element cast) cast {
	f := element.function
	if f == nil || f == Relabel {
		return element
	}
	return cast{element.coercion, &kernel.Function{Kernel: kernel.Once(func(c *kernel.Call) kernel.Kernel {
		var elements vector.Vector
		each := kernel.Call{Zone: c.Zone, Type: c.Type.Element(), Args: []*vector.Vector{&elements}, Constants: []*vector.Vector{nil}}
		return kernel.Words(func(c *kernel.Call) (int64, error) {
			elements = c.Elements(0)
			if err := f.Run(&each, elements.Len()); err != nil {
				return 0, err
			}
			return array.StoreFrom(array.LowerBound(&elements), &c.Out, &each.Out)
		})
	})}}
}
