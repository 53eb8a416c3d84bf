package suite

import (
	"context"

	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/wire"
)

// console takes turns between the three servers, so that a drift in the machine's speed meets them all.
func (s *suite) console(ctx context.Context) error {
	if len(s.used(result.Streamsql)) == 0 {
		return nil
	}
	for _, name := range s.chosen(wire.ConsoleInsert, wire.ConsoleCopy) {
		var keys []result.Key
		for _, engine := range []string{result.Streamsql, result.Polled, result.Watched} {
			keys = append(keys, result.Key{Work: result.Wire, Case: name, Engine: engine})
		}
		s.repeatAll(ctx, keys, s.Runs, func() (figures []result.Figure, err error) {
			for _, key := range keys {
				figure, err := onNewServer(ctx, s, result.Streamsql, func(t wire.Target) (result.Figure, error) {
					return t.UnderConsole(ctx, name, wire.Console{Polls: key.Engine != result.Streamsql, Watches: key.Engine == result.Watched})
				})
				if err != nil {
					return nil, err
				}
				figures = append(figures, figure)
			}
			return figures, nil
		})
	}
	return nil
}
