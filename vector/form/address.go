package form

import (
	"net/netip"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// The binary form of an address is: family | bits in the mask | whether it is a CIDR | size | bytes.
const (
	addressHeaderSize = 4
	familyIPv4        = 2
	familyIPv6        = 3
)

func addressCodec(k vector.Kind) forms {
	return &codec[netip.Prefix]{
		load: (*vector.Vector).Address, store: (*vector.Vector).StoreAddress,
		parse: func(text []byte, _ *datetime.Zone) (netip.Prefix, error) { return parseAddress(k, text) },
		appendText: func(dst []byte, p netip.Prefix, _ *datetime.Zone) []byte {
			if k == vector.Inet && p.IsSingleIP() {
				return p.Addr().AppendTo(dst)
			}
			return p.AppendTo(dst)
		},
		parseBinary: func(b []byte) (netip.Prefix, error) {
			if len(b) < addressHeaderSize {
				return netip.Prefix{}, errShortMessage
			}
			host, _ := netip.AddrFromSlice(b[addressHeaderSize:])
			p := netip.PrefixFrom(host, int(b[1]))
			if !p.IsValid() || b[0] != familyOf(p) || int(b[3]) != host.BitLen()/8 || k == vector.CIDR && p != p.Masked() {
				return p, errBinaryFormat
			}
			return p, nil
		},
		appendBinary: func(dst []byte, p netip.Prefix) []byte {
			dst = append(dst, familyOf(p), byte(p.Bits()), byte(vector.BoolWord(k == vector.CIDR)), byte(p.Addr().BitLen()/8))
			dst, _ = p.Addr().AppendBinary(dst) // it never fails
			return dst
		},
	}
}

func familyOf(p netip.Prefix) byte {
	if p.Addr().Is4() {
		return familyIPv4
	}
	return familyIPv6
}

func parseAddress(k vector.Kind, text []byte) (p netip.Prefix, err error) {
	address, mask, hasMask := strings.Cut(string(text), "/")
	if hasMask {
		if !strings.Contains(address, ":") { // 10/8 leaves out its zeros
			address += strings.Repeat(".0", max(0, 3-strings.Count(address, ".")))
		}
		p, err = netip.ParsePrefix(address + "/" + mask)
	} else {
		var host netip.Addr
		host, err = netip.ParseAddr(address)
		p = netip.PrefixFrom(host, host.BitLen())
	}
	switch {
	case err != nil || strings.Contains(address, "%"):
		return p, errSyntax(k, text)
	case k == vector.CIDR && p != p.Masked():
		return p, sqlerr.New(pgerrcode.InvalidTextRepresentation, `invalid cidr value: "%s"`, text).WithDetail("Value has bits set to right of mask.")
	}
	return p, nil
}
