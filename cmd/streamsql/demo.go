package main

import (
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/demo"
)

func demoCommand() *cobra.Command {
	options := serverOptions{httpAddress: "127.0.0.1:7480"}
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Serve a built-in live stream, and print its windows as they close",
		Example: "  streamsql demo\n  streamsql demo --listen 127.0.0.1:5433 --http 127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return options.open(func(s *servers) error { return serveDemo(cmd.Context(), s) })
		},
	}
	options.addFlags(cmd, "warn")
	return cmd
}

// serveDemo serves until ctx ends, even if a user drops what it prints.
func serveDemo(ctx context.Context, s *servers) error {
	if err := demo.Create(ctx, s.engine); err != nil {
		return err
	}
	fmt.Print(demo.Welcome(s.wire.Addr().(*net.TCPAddr)))
	if s.http != nil {
		fmt.Printf("Or open the console in a browser:\n\n  %s\n\n", s.http.URL())
	}
	var printing sync.WaitGroup
	defer printing.Wait()
	printing.Go(func() { demo.Print(ctx, s.engine) })
	return s.serve(ctx)
}
