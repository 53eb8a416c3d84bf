package pgwire_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func BenchmarkRoundTrip(b *testing.B) {
	address, _ := startServer(b)
	conn, err := pgconn.Connect(b.Context(), "postgres://test@"+address+"/test?sslmode=disable")
	must(b, err)
	b.ReportAllocs()
	for b.Loop() {
		must(b, conn.Exec(b.Context(), "SELECT 1").Close())
	}
}
