package pgwire_test

import (
	"bufio"
	"io"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestSubscribersShareOnlyRowsOfTheirOwnForm(t *testing.T) {
	address, _ := startServer(t)
	connect := func(zone string) *pgconn.PgConn {
		conn, err := pgconn.Connect(t.Context(), "postgres://test@"+address+"/test?sslmode=disable&TimeZone="+zone)
		must(t, err)
		return conn
	}
	writer := connect("UTC")
	must(t, writer.Exec(t.Context(), "CREATE STREAM s (at timestamptz, note text); INSERT INTO s VALUES (NULL, NULL)").Close())

	subscribe := func(zone string, format int16) (next func() string) {
		rows := connect(zone).ExecParams(t.Context(), "SUBSCRIBE s", nil, nil, nil, []int16{format})
		return func() string {
			if !rows.NextRow() {
				t.Fatal("the subscription has ended")
			}
			return string(rows.Values()[2])
		}
	}
	copyOut := func(format string) (next func() string) {
		r, w := io.Pipe()
		conn, lines := connect("UTC"), bufio.NewScanner(r)
		go func() {
			_, err := conn.CopyTo(t.Context(), w, "COPY (SUBSCRIBE s) TO STDOUT (FORMAT "+format+")")
			w.CloseWithError(err)
		}()
		return func() string {
			lines.Scan()
			return lines.Text()
		}
	}
	subscribers := []struct {
		next func() string
		want string
	}{
		{subscribe("UTC", 0), "2000-01-01 00:00:00+00"}, {subscribe("UTC", 0), "2000-01-01 00:00:00+00"},
		{subscribe("Asia/Tokyo", 0), "2000-01-01 09:00:00+09"}, {subscribe("UTC", 1), "\x00\x00\x00\x00\x00\x00\x00\x00"},
		{copyOut("csv"), `00+00,"a,b"`}, {copyOut("text"), "00+00\ta,b"},
	}
	for _, s := range subscribers {
		s.next() // the snapshot, which shows that it has begun
	}
	must(t, writer.Exec(t.Context(), "INSERT INTO s VALUES ('2000-01-01', 'a,b')").Close())
	for _, s := range subscribers {
		expect(t, s.next(), s.want)
	}
}
