package flow

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/storage"
)

// A saver has a view's last checkpoint, which may still be on its way to disk.
type saver struct {
	finish func() error // nil once it has been awaited
	busy   atomic.Bool
	took   time.Duration // once it is not busy
}

// await returns the outcome of the last, once.
func (s *saver) await() error {
	finish := s.finish
	if s.finish = nil; finish == nil {
		return nil
	}
	return finish()
}

func (s *saver) lastTook() (took time.Duration, over bool) {
	if s.busy.Load() {
		return 0, false
	}
	return s.took, true
}

// checkpoint cuts one between epochs. The view goes on while that is written, unless it is a sink that stages its rows.
func (v *View) checkpoint(ended bool, horizon func() storage.Epoch) error {
	if err := v.saver.await(); err != nil {
		return err
	}
	if v.Outbox != nil { // it trims the log itself, and needs the epochs that are left as they were
		horizon = keepAll
	}
	began := time.Now()
	over := func(err error) error {
		v.saver.took = time.Since(began)
		v.config.Meter.Views.Count(began, err)
		v.saver.busy.Store(false)
		return err
	}
	if v.delivery.sink != nil {
		return over(v.saveAndCommit(ended, horizon))
	}
	write, err := v.cut(v.Status(), ended, horizon)
	if err != nil {
		return over(err)
	}
	finish := sync.OnceValue(func() (err error) {
		defer func() { err = over(err) }()
		defer sqlerr.Recover(&err)
		return write()
	})
	v.saver.finish = finish
	v.saver.busy.Store(true)
	v.store.Background(func(context.Context) {
		if finish() != nil {
			v.askForSave() // which stops the view with that error
		}
	})
	return nil
}
