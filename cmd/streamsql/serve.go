package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/engine"
)

func serveCommand() *cobra.Command {
	var options serverOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve SQL to psql and other PostgreSQL clients",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return options.open(func(s *servers) error { return s.serve(cmd.Context()) })
		},
	}
	options.addFlags(cmd)
	cmd.Flags().StringVar(&options.config.DataDir, "data-dir", "streamsql-data", "where all state is kept")
	return cmd
}

// serverOptions are what serve and demo share.
type serverOptions struct {
	address, httpAddress string
	config               engine.Config
	access               accessOptions
}

func (o *serverOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.address, "listen", "127.0.0.1:7432", "an address, which must be a loopback one until a password is set; port 0 takes a free one")
	cmd.Flags().StringVar(&o.httpAddress, "http", "", "an address for HTTP, such as 127.0.0.1:7480, under the same rules (default: no HTTP)")
	cmd.Flags().StringVar(&o.config.Files.Dir, "files", "", "the one directory whose files SQL may reach (default: none)")
	o.access.addFlags(cmd, &o.config)
	addTuningFlags(cmd, &o.config)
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
	return withEngine(o.config, func(e *engine.Engine) error {
		if err := o.access.setPassword(e); err != nil {
			return err
		}
		s, err := newServers(e, o.access.rules, ports)
		if err != nil {
			return err
		}
		fmt.Println("streamsql is listening on", s)
		return use(s)
	})
}
