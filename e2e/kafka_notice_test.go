//go:build long

package e2e

import (
	"context"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// The notice takes ten seconds to come.
func TestKafkaSilentPartitionIsReported(t *testing.T) {
	t.Parallel()
	b, server := startBroker(t), startServer(t, t.TempDir())
	b.createTopic("in", 2)
	b.produce("in", 0, at(1), at(25))
	user{t, connect(t, server)}.run("CREATE STREAM s" + timed + b.with("in") + "; CREATE MATERIALIZED VIEW v" + strings.Replace(tenSeconds, "%s", "s", 1))

	ctx, stop := context.WithCancel(testContext(t))
	defer stop()
	config, err := pgconn.ParseConfig(server.URL())
	must(t, err)
	var notice string
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) {
		notice = n.Message + ". " + n.Hint
		stop()
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	must(t, err)
	if _, err = conn.Exec(ctx, "SUBSCRIBE v").ReadAll(); !strings.HasPrefix(notice, `windows are waiting for stream "s". Each of its partitions`) {
		t.Errorf("the subscription ended with %v, after the notice %q", err, notice)
	}
}
