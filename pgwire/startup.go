package pgwire

import (
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	startupTimeout        = time.Minute
	protocolOptionsPrefix = "_pq_."
	declineEncryption     = 'N'
)

// start runs the connection up to its first ReadyForQuery. A cancel request ends it with io.EOF.
func (c *conn) start() error {
	defer time.AfterFunc(startupTimeout, c.interrupt).Stop()
	for {
		message, err := c.codec.ReceiveStartupMessage()
		if err != nil {
			return c.receiveError(err)
		}
		switch m := message.(type) {
		case *pgproto3.StartupMessage:
			return c.openSession(m)
		case *pgproto3.CancelRequest:
			c.server.cancel(m)
			return io.EOF
		default: // a request for SSL or GSS
			c.out.buffer = append(c.out.buffer, declineEncryption)
			if err := c.out.flush(); err != nil {
				return err
			}
		}
	}
}

func (c *conn) openSession(m *pgproto3.StartupMessage) (err error) {
	var declined []string
	for _, name := range slices.Sorted(maps.Keys(m.Parameters)) {
		if strings.HasPrefix(name, protocolOptionsPrefix) {
			declined = append(declined, name)
			delete(m.Parameters, name)
		}
	}
	if declined != nil {
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: m.ProtocolVersion, UnrecognizedOptions: declined})
	}
	c.out.send(&pgproto3.AuthenticationOk{})
	if c.session, err = c.server.engine.NewSession(m.Parameters); err != nil {
		return err
	}
	c.server.register(c)
	c.out.send(&c.key)
	return c.readyForQuery()
}
