package main

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/pgwire"
)

func serveCommand() *cobra.Command {
	var options serverOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve SQL to psql and other PostgreSQL clients",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return options.open(func(listener net.Listener, e *engine.Engine) error {
				pgwire.Serve(cmd.Context(), listener, e)
				return nil
			})
		},
	}
	options.addFlags(cmd)
	cmd.Flags().StringVar(&options.config.DataDir, "data-dir", "streamsql-data", "where all state is kept")
	return cmd
}

// serverOptions are what serve and demo share.
type serverOptions struct {
	address string
	config  engine.Config
}

func (o *serverOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.address, "listen", "127.0.0.1:7432", "a loopback address; port 0 takes a free one")
	cmd.Flags().StringVar(&o.config.Files.Dir, "files", "", "the one directory whose files SQL may reach (default: none)")
	addTuningFlags(cmd, &o.config)
}

// open listens first, so that a bad address leaves no data directory behind, and a client that comes
// during recovery waits.
func (o *serverOptions) open(serve func(net.Listener, *engine.Engine) error) error {
	listener, err := pgwire.Listen(o.address)
	if err != nil {
		return err
	}
	defer listener.Close()
	paceCollector()
	return withEngine(o.config, func(e *engine.Engine) error {
		fmt.Println("streamsql is listening on", listener.Addr())
		return serve(listener, e)
	})
}
