package relation

import (
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/window"
)

// CheckColumn returns the first row of v that one of an object's columns may not hold, and why.
func CheckColumn(o *catalog.Object, column int, v *vector.Vector) (int, *sqlerr.Error) {
	c := &o.Columns[column]
	if c.NotNull {
		for row := range v.Nulls.All() {
			return row, sqlerr.New(pgerrcode.NotNullViolation,
				"null value in column %q of relation %q violates not-null constraint", c.Name, o.Name).
				About(sqlerr.Subject{Schema: o.Schema, Table: o.Name, Column: c.Name})
		}
	}
	if c.Role.Event {
		infinite := func(t int64) bool { return t == datetime.Infinity || t == datetime.NegativeInfinity }
		if row := slices.IndexFunc(v.Words, infinite); row >= 0 {
			return row, sqlerr.New(pgerrcode.DatetimeFieldOverflow, "event time %q of stream %q must be finite", c.Name, o.Name)
		}
	}
	return 0, nil
}

// CheckColumns is CheckColumn for all that some rows of a relation have.
func CheckColumns(o *catalog.Object, b *vector.Batch) error {
	for i, column := range b.Columns {
		if _, err := CheckColumn(o, i, column); err != nil {
			return err
		}
	}
	return nil
}

// NewTracker returns a tracker for rows that come to a stream with a watermark at the given moment.
func NewTracker(stream *catalog.Object, watermark int64, now time.Time) (window.Tracker, error) {
	zone, err := ZoneOf(stream)
	if err != nil {
		return window.Tracker{}, err
	}
	rule := stream.Watermark
	return window.Tracker{Watermark: watermark, Delay: rule.Delay, Horizon: zone.ToLocal(datetime.FromTime(now)) + rule.MaxClockSkew}, nil
}

// ZoneOf returns the zone in which a stream's event times meet the clock.
func ZoneOf(stream *catalog.Object) (*datetime.Zone, error) {
	if stream.Columns[stream.Watermark.Column].Type.Kind == vector.Timestamp {
		return datetime.LoadZone(stream.Zone)
	}
	return datetime.UTC, nil
}
