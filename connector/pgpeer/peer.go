// Package pgpeer is what the connectors for PostgreSQL share: their options, their sessions and their errors.
package pgpeer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/sqlerr"
)

// Patience bounds a request that should be answered at once.
const Patience = 10 * time.Second

// parameters are those that a URL may have. The others name files, which SQL may not reach.
var parameters = []string{
	"application_name", "channel_binding", "connect_timeout", "options", "password", "require_auth",
	"sslmode", "sslnegotiation", "sslsni", "target_session_attrs", "user",
}

// settings undo those of the database or role that would change a value's text, cut long work short, or lose a commit.
const settings = `SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC; SET extra_float_digits = 3;
	SET bytea_output = hex; SET standard_conforming_strings = on; SET default_transaction_isolation = 'read committed';
	SELECT set_config(name, '0', false) FROM pg_settings
		WHERE name IN ('statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout');
	SELECT set_config('synchronous_commit', 'local', false) WHERE current_setting('synchronous_commit') = 'off'`

// A Peer is a table on another server. It is safe for concurrent use.
type Peer struct {
	// Table is as SQL would spell it. It is only ever sent as a parameter.
	Table  string
	config *pgconn.Config
}

// New checks url, table and a connector's own options, and connects to nothing.
func New(options []option.Option, own map[string]option.Setter) (*Peer, error) {
	p := new(Peer)
	setters := map[string]option.Setter{"url": p.setURL, "table": option.String(&p.Table)}
	maps.Copy(setters, own)
	switch err := option.Apply(options, setters); {
	case err != nil:
		return nil, err
	case p.config == nil:
		return nil, option.Missing("url").WithHint(urlHint)
	case p.Table == "":
		return nil, option.Missing("table")
	}
	return p, nil
}

const urlHint = "Write it as postgres://user:password@host:5432/database, with %%XX for any punctuation in the password."

// setURL quotes nothing of a URL that it cannot read, as any part of that may be the password.
func (p *Peer) setURL(o option.Option) *sqlerr.Error {
	invalid := sqlerr.New(pgerrcode.InvalidParameterValue, "invalid value for url")
	u, err := url.Parse(o.Value)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || u.Hostname() == "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return invalid.WithHint(urlHint)
	}
	query := u.Query()
	for name := range query {
		if !slices.Contains(parameters, name) {
			return invalid.WithHint("Its parameters may be %s.", strings.Join(parameters, ", "))
		}
	}
	// The password and certificate that this process has for itself are not lent to whoever writes a URL.
	u.RawQuery = strings.TrimPrefix(u.RawQuery+"&sslcertmode=disable", "&")
	if p.config, err = pgconn.ParseConfig(u.String()); err != nil {
		return invalid.WithHint("Check its port, and the values of its parameters.")
	}
	if _, given := u.User.Password(); !given && !query.Has("password") {
		p.config.Password = ""
	}
	if p.config.RuntimeParams["client_encoding"] = "UTF8"; !query.Has("application_name") {
		p.config.RuntimeParams["application_name"] = "streamsql"
	}
	if p.config.ConnectTimeout == 0 {
		p.config.ConnectTimeout = Patience
	}
	return nil
}

// Origin names the server and database, as the URL has them.
func (p *Peer) Origin() string {
	return fmt.Sprintf("postgres://%s:%d/%s", p.config.Host, p.config.Port, cmp.Or(p.config.Database, p.config.User))
}

// Connect starts an ordinary session.
func (p *Peer) Connect(ctx context.Context) (*Session, error) { return connect(ctx, p.config.Copy()) }

// ConnectForReplication starts a session that takes replication commands, and SQL without parameters.
func (p *Peer) ConnectForReplication(ctx context.Context) (*Session, error) {
	config := p.config.Copy()
	config.RuntimeParams["replication"] = "database"
	return connect(ctx, config)
}

func connect(ctx context.Context, config *pgconn.Config) (*Session, error) {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, Explain(err)
	}
	s := &Session{conn}
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if err := s.Run(ctx, settings); err != nil {
		s.End()
		return nil, err
	}
	return s, nil
}

// Quote returns a name as SQL must have it.
func Quote(name string) string { return pgx.Identifier{name}.Sanitize() }
