package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
)

// passwordVariable is not a flag, because any user of the machine can see those.
const passwordVariable = "STREAMSQL_PASSWORD"

// accessOptions say who may connect, and how.
type accessOptions struct {
	rules                                  endpoint.Config
	certificateFile, keyFile, passwordFile string
	password                               string
}

func (o *accessOptions) addFlags(cmd *cobra.Command, config *engine.Config) {
	flags := cmd.Flags()
	addFile(cmd, &o.passwordFile, "password-file", "a `file` with the password of the superuser streamsql (default: $"+passwordVariable+")")
	addFile(cmd, &o.certificateFile, "tls-cert", "a PEM `file` with the server's certificate chain (default: off loopback, a self-signed one)")
	addFile(cmd, &o.keyFile, "tls-key", "a PEM `file` with the certificate's private key")
	flags.BoolVar(&o.rules.AllowCleartext, "allow-cleartext", false, "let other hosts connect without TLS")
	flags.IntVar(&config.MaxConnections, "max-connections", engine.DefaultMaxConnections, "let at most `N` clients be connected")
	flags.DurationVar(&o.rules.StartupTimeout, "startup-timeout", endpoint.DefaultStartupTimeout, "how long a client has to log in")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

// load reads the files that the flags name.
func (o *accessOptions) load(config engine.Config) error {
	if config.MaxConnections <= 0 || o.rules.StartupTimeout <= 0 {
		return errors.New("--max-connections and --startup-timeout must be more than zero")
	}
	if o.certificateFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.certificateFile, o.keyFile)
		if err != nil {
			return fmt.Errorf("cannot load --tls-cert and --tls-key: %w", err)
		}
		o.rules.Certificate = &certificate
	}
	var given bool
	if o.password, given = os.LookupEnv(passwordVariable); o.passwordFile != "" {
		text, err := os.ReadFile(o.passwordFile)
		if err != nil {
			return err
		}
		o.password, given = strings.TrimRight(strings.TrimPrefix(string(text), record.ByteOrderMark), "\r\n"), true
	}
	if given && o.password == "" {
		return errors.New("the password in --password-file or $" + passwordVariable + " is empty")
	}
	return nil
}

func (o *accessOptions) setPassword(e *engine.Engine) error {
	if o.password == "" {
		return nil
	}
	user, err := e.SetFounderPassword(o.password)
	if err == nil {
		slog.Info("the superuser has the password that was given", "user", user)
	}
	return err
}
