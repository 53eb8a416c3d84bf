package suite

import (
	"context"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/streamsql/streamsql/bench/large"
	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/sqllogictest"
)

// An ownServer is a streamsql on a directory that outlives its restarts.
type ownServer struct {
	*sqllogictest.Process
	conn *pgx.Conn
	open func() error
}

// awaitIdle waits out the checkpoints and merges of what has been loaded.
func (s *ownServer) awaitIdle() error { return process.AwaitIdle(s.ID()) }

// withServer returns what use does, each with the peak memory of the server's last run.
func (s *suite) withServer(ctx context.Context, flags []string, use func(*ownServer) ([]result.Figure, error)) ([]result.Figure, error) {
	dir, err := os.MkdirTemp(s.scratch, "server-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	server := new(ownServer)
	server.open = func() error {
		started, err := s.serve(dir, flags...)
		if err == nil {
			server.Process = started
			server.conn, err = pgx.Connect(ctx, server.URL())
		}
		return err
	}
	if err = process.ForgetPeak(); err == nil {
		err = server.open()
	}
	var figures []result.Figure
	if err == nil {
		figures, err = use(server)
	}
	if server.Process != nil {
		server.Kill()
	}
	for i := range figures {
		figures[i].PeakMiB = mebibytes(server.PeakMemory())
	}
	return figures, err
}

func largeKey(name string, size int, engine string) result.Key {
	return result.Key{Work: result.Large, Case: name, Size: size, Engine: engine}
}

func (s *suite) spill(ctx context.Context) error {
	budgets := map[string][]string{result.Budgeted: {"--memory", large.Budget}}
	for _, job := range large.Jobs {
		for _, engine := range s.used(result.Streamsql, result.Budgeted) {
			s.repeatAll(ctx, []result.Key{largeKey(job.Name, s.Sizes.StateMB, engine)}, len(s.chosen(job.Name)), func() ([]result.Figure, error) {
				return s.withServer(ctx, budgets[engine], func(server *ownServer) ([]result.Figure, error) {
					rate, err := job.Skewed(ctx, server.conn, s.Sizes.StateMB*1e6, s.Seed, server.awaitIdle)
					return []result.Figure{{Value: rate, Unit: result.PerSecond}}, err
				})
			})
		}
	}
	s.repeatAll(ctx, []result.Key{largeKey(large.OneCopy, s.Sizes.ViewMB, result.Budgeted)}, len(s.chosen(large.OneCopy)), func() ([]result.Figure, error) {
		return s.withServer(ctx, budgets[result.Budgeted], func(server *ownServer) ([]result.Figure, error) {
			began := time.Now()
			err := large.Copy(ctx, server.conn, s.Sizes.ViewMB*1e6)
			return []result.Figure{{Value: time.Since(began).Seconds(), Unit: result.Seconds}}, err
		})
	})
	return nil
}

func milliseconds(d time.Duration) result.Figure {
	return result.Figure{Value: d.Seconds() * 1000, Unit: result.Milliseconds}
}

func (s *suite) restart(ctx context.Context) error {
	if len(s.chosen(large.FirstRead)) == 0 {
		return nil
	}
	// The view is small and the time short, so that no checkpoint comes by volume either.
	s.repeatAll(ctx, []result.Key{largeKey(large.Commit, 0, result.Streamsql)}, 1, func() ([]result.Figure, error) {
		return s.withServer(ctx, []string{"--checkpoint-interval", "1h"}, func(server *ownServer) ([]result.Figure, error) {
			load, err := large.NewLoad(ctx, server.conn, 20_000, s.Seed)
			if err != nil {
				return nil, err
			}
			wait, err := load.Write(ctx, server.conn, min(2*s.Duration, 10*time.Second))
			return []result.Figure{milliseconds(wait)}, err
		})
	})
	var keys []result.Key
	for _, name := range []string{large.Commit, large.FirstRead, large.Commit + large.Even, large.FirstRead + large.Even} {
		keys = append(keys, largeKey(name, s.Sizes.ViewMB, result.Streamsql))
	}
	s.repeatAll(ctx, keys, 1, func() ([]result.Figure, error) {
		return s.withServer(ctx, nil, func(server *ownServer) ([]result.Figure, error) {
			load, err := large.NewLoad(ctx, server.conn, s.Sizes.ViewMB*1e6, s.Seed)
			if err != nil {
				return nil, err
			}
			skewed, err := s.killUnderLoad(ctx, server, load)
			if err != nil {
				return nil, err
			}
			load.Even = true
			even, err := s.killUnderLoad(ctx, server, load)
			return append(skewed, even...), err
		})
	})
	return nil
}

func (s *suite) killUnderLoad(ctx context.Context, server *ownServer, load *large.Load) ([]result.Figure, error) {
	if err := server.awaitIdle(); err != nil {
		return nil, err
	}
	// The busy keys are first read from disk, which is no cost of checkpoints.
	if _, err := load.Write(ctx, server.conn, 2*s.Duration); err != nil {
		return nil, err
	}
	if err := load.Check(ctx, server.conn); err != nil {
		return nil, err
	}
	wait, err := load.Write(ctx, server.conn, 6*s.Duration)
	if err != nil {
		return nil, err
	}
	server.Kill()
	began := time.Now()
	if err = server.open(); err == nil {
		err = load.Check(ctx, server.conn)
	}
	return []result.Figure{milliseconds(wait), milliseconds(time.Since(began))}, err
}
