package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/numeric"
)

// sizeUnits are each 1024 times the one before.
var sizeUnits = []string{"bytes", "kB", "MB", "GB", "TB", "PB"}

func defineSizes(s *kernel.Set) {
	s.DefineFor(kinds{vector.Int8, vector.Numeric}, "pg_size_pretty(T) text", "A number of bytes in a unit that leaves at most five digits.", 0,
		kernel.Texts(appendPrettySize))
	s.Define("pg_size_bytes(text) int8", "The bytes in a size such as '1.5 GB'.", 0, kernel.Words(parseSize))
}

func appendPrettySize(dst []byte, c *kernel.Call) (_ []byte, err error) {
	size := numeric.FromInt(c.Int(0))
	if c.Args[0].Kind == vector.Numeric {
		size = c.Numeric(0)
	}
	shown, unit := size, 0
	for unit < len(sizeUnits)-1 && numeric.Compare(numeric.Abs(shown), numeric.FromInt(10*1024)) >= 0 {
		unit++
		if shown, err = inUnitsOf(size, 1<<(10*unit)); err != nil {
			return nil, err
		}
	}
	return fmt.Appendf(shown.AppendText(dst), " %s", sizeUnits[unit]), nil
}

// inUnitsOf divides, and rounds halves away from zero.
func inUnitsOf(size numeric.Value, unit int64) (numeric.Value, error) {
	size, err := numeric.Add(size, numeric.FromInt(int64(size.Sign())*unit/2))
	if err != nil {
		return size, err
	}
	return numeric.DivTrunc(size, numeric.FromInt(unit))
}

func parseSize(c *kernel.Call) (int64, error) {
	text := strings.TrimSpace(string(c.Text(0)))
	split := strings.LastIndexAny(text, "0123456789.") + 1
	name := strings.TrimSpace(text[split:])
	unit := slices.IndexFunc(sizeUnits, func(unit string) bool { return strings.EqualFold(unit, name) })
	if name == "" || strings.EqualFold(name, "B") {
		unit = 0
	}
	size, err := numeric.Parse([]byte(text[:split]))
	if err != nil || unit < 0 {
		return 0, errParameter(`invalid size: "%s"`, c.Text(0)).WithHint("Give a number and one of %s.", strings.Join(sizeUnits, ", "))
	}
	if size, err = numeric.Mul(size, numeric.FromInt(1<<(10*unit))); err != nil {
		return 0, err
	}
	return roundToInteger(size, vector.Int8)
}
