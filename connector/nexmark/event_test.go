package nexmark

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestRunResumesAtAnIndex(t *testing.T) {
	run := Run{Seed: 7, Events: 5000}
	all := slices.Collect(run.From(0))
	if len(all) != run.Events || !reflect.DeepEqual(slices.Collect(run.From(1234)), all[1234:]) {
		t.Errorf("the events from 1234 are not the end of all %d", len(all))
	}
}

func TestEndlessRunKeepsWithinMaxDelay(t *testing.T) {
	var newest time.Time
	var worst time.Duration
	for event := range (Run{Seed: 7, Events: math.MaxInt}).From(0) {
		if at := event.Bid.DateTime; at.After(newest) {
			newest = at
		} else if !at.IsZero() {
			worst = max(worst, newest.Sub(at))
		}
		if newest.Sub(origin) > 3*MaxDelay {
			break
		}
	}
	if worst < MaxDelay/2 || worst > MaxDelay {
		t.Errorf("the worst delay is %v", worst)
	}
}
