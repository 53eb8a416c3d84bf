package main

import (
	"errors"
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
				return options.access.wire.Serve(cmd.Context(), listener, e)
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
	access  accessOptions
}

func (o *serverOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.address, "listen", "127.0.0.1:7432", "an address, which must be a loopback one until a password is set; port 0 takes a free one")
	cmd.Flags().StringVar(&o.config.Files.Dir, "files", "", "the one directory whose files SQL may reach (default: none)")
	o.access.addFlags(cmd, &o.config)
	addTuningFlags(cmd, &o.config)
}

// open listens on loopback first, so that a bad address leaves no data directory behind, and a client that
// comes during recovery waits. Any other address must wait until the engine is known to have a password.
func (o *serverOptions) open(serve func(net.Listener, *engine.Engine) error) error {
	if err := o.access.load(o.config); err != nil {
		return err
	}
	listener, refusal := pgwire.Listen(o.address)
	if refusal != nil && !errors.Is(refusal, pgwire.ErrNotLoopback) {
		return refusal
	}
	defer func() {
		if listener != nil {
			_ = listener.Close() // serving has usually closed it
		}
	}()
	paceCollector()
	return withEngine(o.config, func(e *engine.Engine) error {
		err := o.access.setPassword(e)
		switch {
		case err != nil || listener != nil:
		case e.NeedsPassword():
			listener, err = net.Listen("tcp", o.address)
		default:
			err = fmt.Errorf("%w. Give a password by --password-file or $%s", refusal, passwordVariable)
		}
		if err != nil {
			return err
		}
		fmt.Println("streamsql is listening on", listener.Addr())
		return serve(listener, e)
	})
}
