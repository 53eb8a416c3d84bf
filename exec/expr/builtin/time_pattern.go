package builtin

import (
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

func defineTimePatterns(s *kernel.Set) {
	const doc = "The argument as text, by a template such as 'YYYY-MM-DD HH24:MI'."
	s.DefineFor(timestamps, "to_char(T, text) text", doc, kernel.Safe, withTemplate(formatTimestamps))
	s.Define("to_char(interval, text) text", doc, 0, withTemplate(func(p *datetime.Pattern) kernel.Kernel {
		return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) {
			text, ok, err := p.AppendInterval(dst, c.Interval(0))
			if !ok {
				c.SetNull()
				return dst, err
			}
			return text, err
		})
	}))
	s.Define("to_date(text, text) date", "Reads a date by a template.", 0, withTemplate(func(p *datetime.Pattern) kernel.Kernel {
		return kernel.Words(func(c *kernel.Call) (int64, error) { return p.ParseDate(c.Text(0)) })
	}))
	s.Define("to_timestamp(text, text) timestamptz", "Reads a timestamp by a template.", 0, withTemplate(func(p *datetime.Pattern) kernel.Kernel {
		return kernel.Words(func(c *kernel.Call) (int64, error) { return p.ParseTimestamp(c.Text(0), c.Zone) })
	}))
}

func withTemplate(build func(*datetime.Pattern) kernel.Kernel) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		return build(datetime.CompilePattern(string(c.Text(1)))), nil
	}, 1)
}

// formatTimestamps gives a row the previous row's span while the time stays within one unit of the
// template's resolution. In a stream that is nearly always.
func formatTimestamps(p *datetime.Pattern) kernel.Kernel {
	unit := p.Resolution()
	return func(c *kernel.Call) error {
		z, times, out := zoneOf(c, 0), c.Args[0].Words, c.Out.Words
		isLocal := z.IsUTC()
		var from, until, span int64 // span is the text of the local times in [from, until)
		for row := range c.Rows() {
			local := times[row]
			if !isLocal {
				local = z.ToLocal(local)
			}
			if local >= from && local < until {
				out[row] = span
				continue
			}
			text, ok := p.AppendTimestamp(c.Out.Data, times[row], z)
			if !ok {
				c.SetNull()
				continue
			}
			if vector.IsTooLong(len(text) - len(c.Out.Data)) {
				return kernel.ErrTooLong
			}
			span = vector.Span(len(c.Out.Data), len(text)-len(c.Out.Data))
			out[row], c.Out.Data = span, text
			if unit > 0 {
				from = local - (local%unit+unit)%unit
				until = from + unit
			}
		}
		return nil
	}
}
