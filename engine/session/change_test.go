package session_test

import (
	"fmt"
	"testing"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/vector"
)

// BenchmarkUpdateByKey changes one row of a table in memory. The time should not grow with the table.
func BenchmarkUpdateByKey(b *testing.B) {
	for _, rows := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			must := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			e, err := engine.Open(engine.Config{})
			must(err)
			defer func() { must(e.Close()) }()
			s, err := e.NewSession(nil)
			must(err)
			defer s.Close()
			statements, err := s.Parse(`CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n >= 0));
				INSERT INTO t SELECT generate_series(1, $1), 0; UPDATE t SET n = n + 1 WHERE id = $1`)
			must(err)
			run := func(statement, arg int) {
				_, err := s.Execute(b.Context(), statements[statement], []*vector.Vector{{Kind: vector.Int4, Words: []int64{int64(arg)}}}, nil)
				must(err)
				must(s.Sync(b.Context(), nil))
			}
			for i := range statements { // the first update builds the index
				run(i, rows)
			}
			for i := 0; b.Loop(); i++ {
				run(2, 1+i*7919%rows)
			}
		})
	}
}
