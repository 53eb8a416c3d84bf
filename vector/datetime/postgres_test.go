package datetime

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/sqlerr"
)

// TestPostgresAnswers checks the files in testdata, which hold PostgreSQL 18's answers but for those
// with 0A000 where PostgreSQL reads the clock. A line is "function | argument | ... => answer", and
// "SET zone" gives the session's zone for the lines after it.
func TestPostgresAnswers(t *testing.T) {
	paths := must(filepath.Glob("testdata/*.txt"))
	if len(paths) == 0 {
		t.Fatal("no test data")
	}
	for _, path := range paths {
		zone := UTC
		for i, line := range strings.Split(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n") {
			if name, ok := strings.CutPrefix(line, "SET "); ok {
				zone = must(LoadZone(name))
				continue
			}
			question, want, _ := strings.Cut(line, " => ")
			words := strings.Split(question, " | ")
			if got := (call{words[1:], zone}).answer(words[0]); got != want {
				t.Errorf("%s:%d: %s\n got %s\nwant %s", path, i+1, question, got, want)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A call reads its arguments as each type, and writes results. Errors travel as panics.
type call struct {
	args []string
	zone *Zone
}

func (c call) answer(function string) (text string) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *sqlerr.Error:
			text = failure.Code + " " + failure.Message
		default:
			panic(failure)
		}
	}()
	return functions[function](c)
}

func (c call) int(i int) int64         { return must(strconv.ParseInt(c.args[i], 10, 32)) }
func (c call) float(i int) float64     { return must(strconv.ParseFloat(c.args[i], 64)) }
func (c call) date(i int) int64        { return must(ParseDate([]byte(c.args[i]))) }
func (c call) time(i int) int64        { return must(ParseTime([]byte(c.args[i]))) }
func (c call) local(i int) int64       { return must(ParseTimestamp([]byte(c.args[i]))) }
func (c call) instant(i int) int64     { return must(ParseTimestampTZ([]byte(c.args[i]), c.zone)) }
func (c call) interval(i int) Interval { return must(ParseInterval([]byte(c.args[i]), "", "")) }
func (c call) pattern() *Pattern       { return CompilePattern(c.args[1]) }

func (c call) extractor(t Type) *Extractor { return must(NewExtractor(c.args[0], t, c.zone)) }

func (c call) showInstant(t int64, err error) string {
	return string(AppendTimestampTZ(nil, must(t, err), c.zone))
}

func showDate(d int64, err error) string        { return string(AppendDate(nil, must(d, err))) }
func showTime(t int64, err error) string        { return string(AppendTime(nil, must(t, err))) }
func showLocal(t int64, err error) string       { return string(AppendTimestamp(nil, must(t, err))) }
func showInterval(i Interval, err error) string { return must(i, err).String() }

func showText(text []byte, ok bool) string {
	if !ok {
		return "NULL"
	}
	return "[" + string(text) + "]"
}

func showNumeric[T interface{ AppendText([]byte) []byte }](n T, ok bool) string {
	return strings.Trim(showText(n.AppendText(nil), ok), "[]")
}

func showFloat(f float64, ok bool) string {
	return strings.Trim(showText(strconv.AppendFloat(nil, f, 'f', -1, 64), ok), "[]")
}

var functions = map[string]func(c call) string{
	"date":        func(c call) string { return showDate(c.date(0), nil) },
	"time":        func(c call) string { return showTime(c.time(0), nil) },
	"timestamp":   func(c call) string { return showLocal(c.local(0), nil) },
	"timestamptz": func(c call) string { return c.showInstant(c.instant(0), nil) },
	"interval":    func(c call) string { return c.interval(0).String() },
	"qualified":   func(c call) string { return showInterval(ParseInterval([]byte(c.args[0]), c.args[1], c.args[2])) },
	"to_json":     func(c call) string { return string(AppendJSONTimestamp(nil, c.instant(0), c.zone)) },

	"timestamp(2)":        func(c call) string { return showLocal(RoundMicros(c.local(0), 2), nil) },
	"interval(2)":         func(c call) string { return showInterval(c.interval(0).Round(2)) },
	"date to timestamptz": func(c call) string { return c.showInstant(DateToTimestamp(c.date(0), c.zone)) },
	"timestamptz to date": func(c call) string { return showDate(TimestampToDate(c.instant(0), c.zone), nil) },
	"interval to time":    func(c call) string { return showTime(IntervalToTime(c.interval(0))) },

	"set zone":            func(c call) string { return must(LoadZone(c.args[0])).Name() },
	"timestamptz at zone": func(c call) string { return showLocal(must(ResolveZone(c.args[1], c.zone)).Local(c.instant(0))) },
	"timestamp at zone":   func(c call) string { return c.showInstant(must(ResolveZone(c.args[1], c.zone)).Instant(c.local(0))) },

	"timestamptz +": func(c call) string { return c.showInstant(AddInterval(c.instant(0), c.interval(1), c.zone)) },
	"timestamp -":   func(c call) string { return showInterval(SubTimestamps(c.local(0), c.local(1))) },
	"date +":        func(c call) string { return showDate(AddDays(c.date(0), c.int(1))) },
	"time +":        func(c call) string { return showTime(AddToTime(c.time(0), c.interval(1))) },
	"interval -":    func(c call) string { return showInterval(c.interval(0).Sub(c.interval(1))) },
	"interval *":    func(c call) string { return showInterval(c.interval(0).Mul(c.float(1))) },
	"interval /":    func(c call) string { return showInterval(c.interval(0).Div(c.float(1))) },
	"age":           func(c call) string { return showInterval(Age(c.instant(0), c.instant(1), c.zone)) },
	"date_bin":      func(c call) string { return showLocal(Bin(c.interval(0), c.local(1), c.local(2))) },
	"justify": func(c call) string {
		return fmt.Sprint(must(c.interval(0).JustifyHours()), ", ", must(c.interval(0).JustifyDays()), ", ", must(c.interval(0).Justify()))
	},
	"date_trunc": func(c call) string {
		return c.showInstant(must(NewTruncator(c.args[0], TimestampTZType, c.zone)).Timestamp(c.instant(1)))
	},
	"date_trunc interval": func(c call) string {
		return must(NewTruncator(c.args[0], IntervalType, nil)).Interval(c.interval(1)).String()
	},

	"extract":            func(c call) string { return showNumeric(c.extractor(TimestampTZType).Numeric(c.instant(1))) },
	"extract date":       func(c call) string { return showNumeric(c.extractor(DateType).Numeric(c.date(1))) },
	"extract interval":   func(c call) string { return showNumeric(c.extractor(IntervalType).IntervalNumeric(c.interval(1))) },
	"date_part":          func(c call) string { return showFloat(c.extractor(TimestampTZType).Float(c.instant(1))) },
	"date_part interval": func(c call) string { return showFloat(c.extractor(IntervalType).IntervalFloat(c.interval(1))) },

	"from unix": func(c call) string { return c.showInstant(FromUnixSeconds(c.float(0))) },
	"make_timestamptz": func(c call) string {
		z := must(ResolveMakeZone(c.args[6], c.zone))
		return c.showInstant(MakeTimestamp(c.int(0), c.int(1), c.int(2), c.int(3), c.int(4), c.float(5), z))
	},
	"make_interval": func(c call) string {
		return showInterval(MakeInterval(c.int(0), c.int(1), c.int(2), c.int(3), c.int(4), c.int(5), c.float(6)))
	},

	"to_char":      func(c call) string { return showText(c.pattern().AppendTimestamp(nil, c.instant(0), c.zone)) },
	"to_timestamp": func(c call) string { return c.showInstant(c.pattern().ParseTimestamp([]byte(c.args[0]), c.zone)) },
	"to_date":      func(c call) string { return showDate(c.pattern().ParseDate([]byte(c.args[0]))) },
	"to_char interval": func(c call) string {
		text, ok, err := c.pattern().AppendInterval(nil, c.interval(0))
		return showText(must(text, err), ok)
	},
}
