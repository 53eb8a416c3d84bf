package numeric

const (
	maxCoefficient = 1<<(63-ScaleBits) - 1
	maxPowerOfTen  = 18 // the greatest that an int64 holds
)

var powersOfTen = [maxPowerOfTen + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// A widening takes a coefficient of magnitude below limit to a greater scale, with room to add another.
type widening struct{ factor, limit int64 }

// widenings is indexed by the scale to reach less the present one, as a byte. It never narrows.
var widenings = func() (table [256]widening) {
	for difference := -wideScale; difference <= maxPowerOfTen; difference++ {
		factor := powersOfTen[max(difference, 0)]
		table[uint8(difference)] = widening{factor, 1 << 62 / factor}
	}
	return table
}()

// Unpack returns the parts of a word that is not wide: it stands for coefficient / 10^scale.
func Unpack(word int64) (coefficient int64, scale int) {
	return word >> ScaleBits, int(word & wideScale)
}

// Pack is the inverse of Unpack. It reports false for a value that is wide.
func Pack(coefficient int64, scale int) (word int64, ok bool) {
	word = coefficient << ScaleBits
	return word | int64(scale), word>>ScaleBits == coefficient && uint(scale) < wideScale
}

// WordFromInt returns the word for n, unless n is wide.
func WordFromInt(n int64) (word int64, ok bool) { return Pack(n, 0) }

// AddWords is the fast path of Add. Like the others, it declines words that are wide or close to it.
func AddWords(a, b int64) (word int64, ok bool) {
	x, y, aligned := align(a, b)
	word, ok = Pack(x+y, commonScale(a, b))
	return word, ok && aligned
}

// SubWords is the fast path of Sub.
func SubWords(a, b int64) (word int64, ok bool) {
	x, y, aligned := align(a, b)
	word, ok = Pack(x-y, commonScale(a, b))
	return word, ok && aligned
}

// MulWords is the fast path of Mul.
func MulWords(a, b int64) (word int64, ok bool) {
	const limit = 0.999 * maxCoefficient // leaves room for the estimate's error
	scale := a&wideScale + b&wideScale
	estimate := float64(a>>ScaleBits) * float64(b>>ScaleBits)
	return (a>>ScaleBits)*(b&^wideScale) | scale, scale < wideScale && estimate*estimate < limit*limit
}

// CompareWords is the fast path of Compare.
func CompareWords(a, b int64) (order int, ok bool) {
	x, y, aligned := align(a, b)
	return signOf(x - y), aligned && commonScale(a, b) < wideScale
}

func commonScale(a, b int64) int { return int(max(a&wideScale, b&wideScale)) }

// align returns two words' coefficients at their commonScale, which the caller checks for wideness.
func align(a, b int64) (x, y int64, ok bool) {
	x, y = a>>ScaleBits, b>>ScaleBits
	difference := uint8(b&wideScale - a&wideScale)
	p, q := widenings[difference], widenings[-difference]
	return x * p.factor, y * q.factor, max(x, -x) < p.limit && max(y, -y) < q.limit
}

func signOf(n int64) int { return int(n>>63) | int(uint64(-n)>>63) }

func magnitudeOf(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}
