package vector

import (
	"net/netip"
)

// Address returns a row's Inet or CIDR.
func (v *Vector) Address(row int) netip.Prefix {
	b := v.Bytes(row)
	if len(b) == 0 {
		return netip.Prefix{}
	}
	size := int(b[0])
	host, _ := netip.AddrFromSlice(b[2+size:])
	return netip.PrefixFrom(host, int(b[1+size]))
}

// StoreAddress copies p into Data and returns the word for it. The bytes sort as the addresses do:
//
//	size of an address (4 or 16) | the network's address | bits in its mask | the whole address
func (v *Vector) StoreAddress(p netip.Prefix) int64 {
	start, size := len(v.Data), p.Addr().BitLen()/8
	network, host := p.Masked().Addr().As16(), p.Addr().As16()
	v.Data = append(append(v.Data, byte(size)), network[16-size:]...)
	v.Data = append(append(v.Data, byte(p.Bits())), host[16-size:]...)
	return Span(start, len(v.Data)-start)
}
