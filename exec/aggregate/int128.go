package aggregate

import (
	"math/big"
	"math/bits"
)

// An int128 holds the sum of any 2^63 words.
type int128 struct{ hi, lo int64 }

func widen(n int64) int128 { return int128{n >> 63, n} }

func product(a, b int64) int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return int128{int64(hi) - a>>63&b - b>>63&a, int64(lo)}
}

func (n int128) plus(other int128) int128 {
	lo, carry := bits.Add64(uint64(n.lo), uint64(other.lo), 0)
	hi, _ := bits.Add64(uint64(n.hi), uint64(other.hi), carry)
	return int128{int64(hi), int64(lo)}
}

func (n int128) isWord() bool { return n.hi == n.lo>>63 }

func (n int128) big() *big.Int {
	if n.isWord() {
		return big.NewInt(n.lo)
	}
	hi := big.NewInt(n.hi)
	return hi.Lsh(hi, 64).Add(hi, new(big.Int).SetUint64(uint64(n.lo)))
}
