package ddl

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/parser/ast"
)

// Options returns those of an object that are not its connector's, and not at their defaults.
func Options(o *catalog.Object) (options []ast.Option) {
	add := func(name, value string, isSet bool) {
		if isSet {
			options = append(options, ast.Option{Name: name, Value: value})
		}
	}
	if w := o.Watermark; w != nil {
		add("max_clock_skew", length(w.MaxClockSkew), w.MaxClockSkew != catalog.DefaultMaxClockSkew.Microseconds())
		add("idle_timeout", length(w.IdleTimeout), w.IdleTimeout != 0)
	}
	add("on_error", "skip", o.SkipsErrors)
	add("retention", length(o.Retention), o.Retention != 0)
	add("state_ttl", length(o.StateTTL), o.StateTTL != 0)
	add("start_from", "now", o.FromNow)
	keep := o.KeepsChanges()
	add("change_retention", fmt.Sprintf("%s, %d B", length(keep.Age.Microseconds()), keep.Bytes), keep != catalog.DefaultChangeRetention)
	return options
}

func (w Writer) with(o *catalog.Object) string {
	var items []string
	for _, option := range slices.Concat(secret.Options(o.Options), Options(o)) {
		name := option.Name
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
			name = w.literal(name)
		}
		items = append(items, name+" = "+w.literal(option.Value))
	}
	if items == nil {
		return ""
	}
	return " WITH (" + strings.Join(items, ", ") + ")"
}

var units = []struct {
	name string
	size time.Duration
}{
	{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second},
	{"millisecond", time.Millisecond}, {"microsecond", time.Microsecond},
}

// length spells microseconds as an interval, in the greatest unit that is exact.
func length(micros int64) string {
	unit := 0
	for micros%units[unit].size.Microseconds() != 0 {
		unit++
	}
	if n := micros / units[unit].size.Microseconds(); n != 1 {
		return fmt.Sprintf("%d %ss", n, units[unit].name)
	}
	return "1 " + units[unit].name
}
