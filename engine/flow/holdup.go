package flow

import (
	"slices"

	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/sqlerr"
)

// origins reports on the connectors from which a relation's rows come, directly or through views.
func (s Stored) origins() (reports []Report) {
	fed := []Stored{s}
	if s.Flow != nil {
		for _, f := range append(slices.Clip(s.Flow.behind), s.Flow) {
			reports = append(reports, f.Sources()...)
			for _, in := range f.inputs {
				fed = append(fed, in.Stored)
			}
		}
	}
	for _, stored := range fed {
		if stored.Feeder != nil {
			_, health := stored.Feeder.Get()
			reports = append(reports, Report{Object: stored.Object, Health: health})
		}
	}
	return reports
}

// holdUp returns a notice if the reading of some connector behind a relation is failing, or else nil.
func (s Stored) holdUp() *sqlerr.Error {
	for _, r := range s.origins() {
		if r.Failing {
			notice := *secret.Scrub(sqlerr.From(r.LastError), r.Object.Options)
			notice.Message = r.Object.String() + " is held up: " + notice.Message
			return &notice
		}
	}
	return nil
}
