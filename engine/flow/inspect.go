package flow

import (
	"context"
	"sync"
	"time"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/sqlerr"
)

// inspectionPatience is how long a step may keep an onlooker waiting. One that has met a full disk lasts until there is room.
const inspectionPatience = time.Second

// An Inspection is a look inside a flow between two steps. It is empty if the flow has yet to start.
type Inspection struct {
	Nodes []exec.Figures
	Waits []Wait
	// Worked is how long its steps have taken.
	Worked time.Duration
}

// An inspector lets onlookers share one look. A flow that nobody looks at does no work for it.
type inspector struct {
	mu      sync.Mutex
	last    Inspection
	pending chan struct{} // closed when the look that is under way is over
}

// Inspect looks inside some views and sinks. Of one that is long in a step, or has stopped, it returns the last look.
func Inspect(ctx context.Context, flows ...Stored) []Inspection {
	ctx, cancel := context.WithTimeout(ctx, inspectionPatience)
	defer cancel()
	looks := make([]<-chan struct{}, len(flows))
	for i, stored := range flows {
		looks[i] = stored.Flow.beginInspection()
	}
	all := make([]Inspection, len(flows))
	for i, stored := range flows {
		select {
		case <-looks[i]:
		case <-ctx.Done():
		}
		stored.Flow.inspector.update(func(in *inspector) { all[i] = in.last })
	}
	return all
}

func (in *inspector) update(change func(*inspector)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	change(in)
}

func (f *Flow) beginInspection() (done chan struct{}) {
	f.inspector.update(func(in *inspector) {
		if done = in.pending; done != nil {
			return
		}
		in.pending = make(chan struct{})
		done = in.pending
		go func() {
			_ = f.inspect(false) // the flow meets the same error, and reports it
			f.inspector.update(func(in *inspector) { in.pending = nil })
			close(done)
		}()
	})
	return done
}

// inspectLast keeps the counts of a view that is about to give up its dataflow.
func (f *Flow) inspectLast() {
	if f.id != 0 {
		_ = f.inspect(true) // it has stopped on that error
	}
}

func (f *Flow) inspect(last bool) (err error) {
	defer sqlerr.Recover(&err)
	f.busy.Lock()
	defer f.busy.Unlock()
	if f.driver == nil {
		return nil
	}
	look := Inspection{Nodes: f.driver.dataflow.Figures(), Worked: f.worked}
	for i := 0; last && i < len(look.Nodes); i++ {
		look.Nodes[i].StateRows, look.Nodes[i].StateBytes = 0, 0
	}
	look.Waits, err = f.waits()
	f.inspector.update(func(in *inspector) { in.last = look })
	return err
}
