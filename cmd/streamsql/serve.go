package main

import (
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/engine"
)

func serveCommand() *cobra.Command {
	var options serverOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve SQL to psql and other PostgreSQL clients",
		Long: `Serve SQL to psql and other PostgreSQL clients.

Until a password is set, the server listens only on loopback and takes any user.
--http adds the console, the HTTP interface, /metrics, /healthz and /readyz.`,
		Example: `  streamsql serve
  streamsql serve --data-dir /var/lib/streamsql --http 127.0.0.1:7480 --files ./logs
  streamsql serve --listen 0.0.0.0:7432 --password-file secret.txt --log-format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return options.open(func(s *servers) error { return s.serve(cmd.Context()) })
		},
	}
	addDirectory(cmd, &options.config.DataDir, "data-dir", "streamsql-data", "the `directory` in which all state is kept")
	options.addFlags(cmd, "info")
	return cmd
}

// serverOptions are what serve and demo share.
type serverOptions struct {
	address, httpAddress string
	config               engine.Config
	access               accessOptions
}

func (o *serverOptions) addFlags(cmd *cobra.Command, logLevel string) {
	cmd.Flags().StringVar(&o.address, "listen", "127.0.0.1:7432", "an `address`, on loopback until a password is set; port 0 takes a free one")
	cmd.Flags().StringVar(&o.httpAddress, "http", o.httpAddress, "an `address` for the console and HTTP, such as 127.0.0.1:7480, under the same rules; without one there is no HTTP")
	suggest(cmd, "listen", "127.0.0.1:7432", "0.0.0.0:7432")
	suggest(cmd, "http", "127.0.0.1:7480", "0.0.0.0:7480")
	addDirectory(cmd, &o.config.Files.Dir, "files", "", "the one `directory` whose files SQL may reach (default: none)")
	o.access.addFlags(cmd, &o.config)
	addCommonFlags(cmd, &o.config, logLevel)
}

// open listens on loopback first, so that a bad address leaves no data directory behind, and a client that
// comes during recovery waits. Any other address must wait until the engine is known to have a password.
func (o *serverOptions) open(use func(*servers) error) error {
	if err := o.access.load(o.config); err != nil {
		return err
	}
	ports := []*port{{address: o.address}}
	if o.httpAddress != "" {
		ports = append(ports, &port{address: o.httpAddress})
	}
	for _, p := range ports {
		if err := p.openIfLoopback(); err != nil {
			return err
		}
		defer p.close()
	}
	paceCollector()
	o.config.OnHeavyWork = lendForHeavyWork(o.config.Memory)
	began := time.Now()
	slog.Info("starting", "version", fullVersion(), "data_dir", o.config.DataDir, "memory_bytes", int64(o.config.Memory), "pid", os.Getpid())
	err := withEngine(o.config, func(e *engine.Engine) error {
		slog.Info("recovered the data directory", "seconds", secondsSince(began))
		if err := o.access.setPassword(e); err != nil {
			return err
		}
		s, err := newServers(e, o.access.rules, ports)
		if err != nil {
			return err
		}
		fmt.Println("streamsql is listening on", s)
		slog.Info("listening", "on", s.String(), "needs_password", e.NeedsPassword())
		s.began = began
		return use(s)
	})
	if err == nil {
		slog.Info("stopped, after a last checkpoint")
	}
	return err
}
