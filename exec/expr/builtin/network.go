package builtin

import (
	"net/netip"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
)

func defineNetworks(s *kernel.Set) {
	test := func(operator, doc string, holds func(a, b netip.Prefix) bool) {
		s.Define(operator+"(inet, inet) bool", doc, kernel.Safe, kernel.Bools(func(c *kernel.Call) bool { return holds(address(c, 0), address(c, 1)) }))
	}
	test("<<=", "Whether the first is in the second's network.", inNetwork)
	test(">>=", "Whether the second is in the first's network.", func(a, b netip.Prefix) bool { return inNetwork(b, a) })
	test("<<", "Whether the first is in a smaller part of the second's network.", func(a, b netip.Prefix) bool { return a.Bits() > b.Bits() && inNetwork(a, b) })
	test(">>", "Whether the second is in a smaller part of the first's network.", func(a, b netip.Prefix) bool { return b.Bits() > a.Bits() && inNetwork(b, a) })
	test("&&", "Whether either network holds the other.", netip.Prefix.Overlaps)

	s.Define("host(inet) text", "The address without its mask.", kernel.Safe,
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return address(c, 0).Addr().AppendTo(dst), nil }))
	s.Define("masklen(inet) int4", "The bits in the mask.", kernel.Safe,
		kernel.Words(func(c *kernel.Call) (int64, error) { return int64(address(c, 0).Bits()), nil }))
	s.Define("family(inet) int4", "4 or 6.", kernel.Safe,
		kernel.Words(func(c *kernel.Call) (int64, error) { return 4 + 2*vector.BoolWord(address(c, 0).Addr().Is6()), nil }))
	s.Define("network(inet) cidr", "The address with the bits outside its mask cleared.", kernel.Safe, toNetwork)
	s.DefineFor(kinds{vector.Inet, vector.CIDR}, "set_masklen(T, int4) T", "The address with another mask; -1 for the longest.", 0, kernel.Words(setMaskLength))
}

func (t castTable) defineNetworkCasts() {
	t.relabel(vector.CIDR, vector.Inet, Implicit)
	t.define(kinds{vector.Inet}, kinds{vector.CIDR}, Assignment, kernel.Safe, toNetwork)
	t.define(kinds{vector.Inet}, kinds{vector.Text, vector.Varchar, vector.Char}, Assignment, kernel.Safe, // always with the mask
		kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return address(c, 0).AppendTo(dst), nil }))
}

func address(c *kernel.Call, arg int) netip.Prefix { return c.Args[arg].Address(c.Row) }

func inNetwork(a, network netip.Prefix) bool {
	return a.Bits() >= network.Bits() && network.Contains(a.Addr())
}

var toNetwork = kernel.Words(func(c *kernel.Call) (int64, error) { return c.Out.StoreAddress(address(c, 0).Masked()), nil })

func setMaskLength(c *kernel.Call) (int64, error) {
	host, bits := address(c, 0).Addr(), int(c.Int(1))
	if bits == -1 {
		bits = host.BitLen()
	}
	p := netip.PrefixFrom(host, bits)
	if !p.IsValid() {
		return 0, errParameter("invalid mask length: %d", bits)
	}
	if c.Type.Kind == vector.CIDR {
		p = p.Masked()
	}
	return c.Out.StoreAddress(p), nil
}
