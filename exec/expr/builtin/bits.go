package builtin

import (
	"strconv"

	"github.com/streamsql/streamsql/exec/expr/kernel"
)

func defineBits(s *kernel.Set) {
	s.DefineFor(integers, "&(T, T) T", "Bitwise AND.", kernel.Trivial, func(c *kernel.Call) error {
		c.Pairs().Map(func(x, y int64) int64 { return x & y })
		return nil
	})
	s.DefineFor(integers, "|(T, T) T", "Bitwise OR.", kernel.Trivial, func(c *kernel.Call) error {
		c.Pairs().Map(func(x, y int64) int64 { return x | y })
		return nil
	})
	s.DefineFor(integers, "#(T, T) T", "Bitwise exclusive OR.", kernel.Trivial, func(c *kernel.Call) error {
		c.Pairs().Map(func(x, y int64) int64 { return x ^ y })
		return nil
	})
	s.DefineFor(integers, "~(T) T", "Bitwise NOT.", kernel.Trivial, func(c *kernel.Call) error {
		c.Singles(0).Map(func(x int64) int64 { return ^x })
		return nil
	})
	s.DefineFor(integers, "<<(T, int4) T", "Shift left.", kernel.Trivial, func(c *kernel.Call) error {
		mask, unused := shiftMask(c), 64-widthOf(c.Type.Kind)
		c.Pairs().Map(func(x, n int64) int64 { return x << (n & mask) << unused >> unused })
		return nil
	})
	s.DefineFor(integers, ">>(T, int4) T", "Shift right, keeping the sign.", kernel.Trivial, func(c *kernel.Call) error {
		mask := shiftMask(c)
		c.Pairs().Map(func(x, n int64) int64 { return x >> (n & mask) })
		return nil
	})
	s.DefineFor(integers[1:], "to_hex(T) text", "The two's complement in hexadecimal.", kernel.Safe, digitsInBase(16))
	s.DefineFor(integers[1:], "to_oct(T) text", "The two's complement in octal.", kernel.Safe, digitsInBase(8))
	s.DefineFor(integers[1:], "to_bin(T) text", "The two's complement in binary.", kernel.Safe, digitsInBase(2))
}

// shiftMask keeps the bits of a count that the processor uses, which shifts at least 32 bits at a time.
func shiftMask(c *kernel.Call) int64 { return int64(max(32, widthOf(c.Type.Kind)) - 1) }

func digitsInBase(base int) kernel.Kernel {
	return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
		unused := 64 - widthOf(c.Args[0].Kind)
		return strconv.AppendUint(dst, uint64(c.Int(0))<<unused>>unused, base), nil
	})
}
