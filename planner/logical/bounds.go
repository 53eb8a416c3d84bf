package logical

import (
	"slices"
	"time"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// Bounds say that the second of two times, less the first, is from Lower to Upper.
type Bounds struct {
	Times        [2]Column
	Lower, Upper int64
	// Implied are the inequalities that say no more than the bounds do.
	Implied []*expr.Expr
}

// TimeBounds returns each pair of a left and a right timestamp that the conditions bound both ways.
func (s *Space) TimeBounds(conditions []*expr.Expr, left, right Set) []Bounds {
	var all []Bounds
	for _, e := range conditions {
		d := difference{zone: s.Zone}
		if e.Op != expr.OpCall || mirrored[e.Name] == "" || !d.add(e.Args[0], 1, e) || !d.add(e.Args[1], -1, e) {
			continue
		}
		operator := e.Name
		if left.Has(d.added) {
			d, operator = difference{added: d.subtracted, subtracted: d.added, least: -d.most, most: -d.least}, mirrored[operator]
		}
		times := [2]Column{d.subtracted, d.added}
		if !left.Has(times[0]) || !right.Has(times[1]) || s.Type(times[0]).Kind != s.Type(times[1]).Kind {
			continue
		}
		i := slices.IndexFunc(all, func(b Bounds) bool { return b.Times == times })
		if i < 0 {
			i, all = len(all), append(all, Bounds{Times: times, Lower: window.Start, Upper: window.End})
		}
		all[i].narrow(e, d, operator)
	}
	return slices.DeleteFunc(all, func(b Bounds) bool { return b.Lower == window.Start || b.Upper == window.End })
}

// narrow takes in the condition e, which compares d with zero.
func (b *Bounds) narrow(e *expr.Expr, d difference, operator string) {
	strict := vector.BoolWord(operator == "<" || operator == ">")
	if operator[0] != '<' {
		b.Lower = max(b.Lower, strict-d.most)
	}
	if operator[0] != '>' {
		b.Upper = min(b.Upper, -strict-d.least)
	}
	if d.least == d.most && operator != "=" { // an equality may yet serve as a key
		b.Implied = append(b.Implied, e)
	}
}

// A difference is one time less another, plus a length. That is a range, because months and local days vary.
type difference struct {
	zone              *datetime.Zone
	added, subtracted Column
	least, most       int64
}

// add adds e, an argument of parent, with a sign. It reports whether e is made of times and constant lengths alone.
func (d *difference) add(e *expr.Expr, sign int64, parent *expr.Expr) bool {
	switch kind := e.Type.Kind; {
	case e.Op == expr.OpColumn && kind.IsTimestamp():
		column := &d.added
		if sign < 0 {
			column = &d.subtracted
		}
		free := *column == 0
		*column = e.Index
		return free
	case e.Op == expr.OpConstant && kind == vector.Interval && !e.Value.IsNull(0):
		return d.addLength(e.Value.Interval(0), sign, parent.Type.Kind)
	case e.Op == expr.OpCall && e.Name == "+" && len(e.Args) == 2:
		return d.add(e.Args[0], sign, e) && d.add(e.Args[1], sign, e)
	case e.Op == expr.OpCall && e.Name == "-" && len(e.Args) == 2:
		return d.add(e.Args[0], sign, e) && d.add(e.Args[1], -sign, e)
	}
	return false
}

// addLength adds an interval that moves a value of the given kind.
func (d *difference) addLength(length datetime.Interval, sign int64, moved vector.Kind) bool {
	const (
		day         = datetime.MicrosPerDay
		mostDays    = window.MaxLength / day / 2
		clockChange = int64(2 * time.Hour / time.Microsecond)
	)
	days, micros := length.Span() // with months of 30 days
	months := int64(length.Months)
	if max(days, -days, 30*months, -30*months) > mostDays || moved == vector.Interval && months != 0 {
		return false
	}
	short, long := days*day+micros, days*day+micros
	if moved.IsTimestamp() {
		short, long = short+min(-2*months, months)*day, long+max(-2*months, months)*day
	}
	if moved == vector.TimestampTZ && !d.zone.IsUTC() && (length.Days != 0 || months != 0) {
		short, long = short-clockChange, long+clockChange
	}
	d.least, d.most = d.least+min(sign*short, sign*long), d.most+max(sign*short, sign*long)
	return max(d.most, -d.least) < window.MaxLength
}

// Lag is how far a pair's times may be behind the watermark.
func (b *Bounds) Lag() int64 { return max(b.Upper, -b.Lower, 0) }
