package setting

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// timeout takes whole milliseconds. Zero is none.
var timeout = Domain{Type: "integer", Unit: "ms", accept: acceptTimeout}

var timeUnits = []struct {
	name         string
	milliseconds float64
}{{"d", 86_400_000}, {"h", 3_600_000}, {"min", 60_000}, {"s", 1000}, {"ms", 1}, {"", 1}, {"us", 0.001}}

// Timeout returns the length of an accepted value.
func Timeout(value string) time.Duration {
	milliseconds, _ := parseMilliseconds(value)
	return time.Duration(milliseconds) * time.Millisecond
}

func parseMilliseconds(value string) (milliseconds float64, ok bool) {
	written := strings.TrimLeft(value, "0123456789.+- ")
	amount, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(value, written)), 64)
	for _, unit := range timeUnits {
		if unit.name == strings.TrimSpace(written) {
			return math.RoundToEven(amount * unit.milliseconds), err == nil
		}
	}
	return 0, false
}

// acceptTimeout gives a length in the greatest unit that divides it.
func acceptTimeout(w written) (string, error) {
	milliseconds, ok := parseMilliseconds(w.value)
	switch {
	case !ok || milliseconds > math.MaxInt32:
		return "", w.errInvalid().WithHint("It is at most 24 days, in us, ms, s, min, h or d.")
	case milliseconds < 0:
		return "", sqlerr.New(pgerrcode.InvalidParameterValue,
			"%.0f ms is outside the valid range for parameter %q (0 ms .. %d ms)", milliseconds, w.name, math.MaxInt32)
	case milliseconds == 0:
		return "0", nil
	}
	units := timeUnits
	for math.Mod(milliseconds, units[0].milliseconds) != 0 {
		units = units[1:]
	}
	return fmt.Sprintf("%.0f%s", milliseconds/units[0].milliseconds, units[0].name), nil
}

// InUnit returns an accepted value as a bare number of the domain's Unit, if it has one.
func (d Domain) InUnit(value string) string {
	if d.Unit == "" {
		return value
	}
	return strconv.FormatInt(Timeout(value).Milliseconds(), 10)
}
