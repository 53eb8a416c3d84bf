package pgwire

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/sqlerr"
)

const (
	// maxStartupSize bounds each message of a client that has yet to authenticate.
	maxStartupSize        = 10_000
	protocolOptionsPrefix = "_pq_."
)

// What the first packets have in place of a protocol version.
const (
	cancelRequestCode = 1234<<16 | (5678 + iota)
	sslRequestCode
	gssRequestCode
)

var errStartupPacket = sqlerr.New(pgerrcode.ProtocolViolation, "invalid startup packet")

// start runs the connection up to its first ReadyForQuery. A cancel request ends it with io.EOF.
func (c *conn) start() error {
	defer c.server.starting.Add(-1)
	if int(c.server.starting.Add(1)) > c.server.engine.MaxConnections() {
		return sqlerr.New(pgerrcode.TooManyConnections, "sorry, too many clients are connecting")
	}
	defer time.AfterFunc(c.server.StartupTimeout, c.interrupt).Stop()
	if err := c.acceptDirectTLS(); err != nil {
		return err
	}
	for asked := map[uint32]bool{}; ; {
		packet, err := c.receivePacket()
		if err != nil {
			return err
		}
		switch code := binary.BigEndian.Uint32(packet); {
		case code == cancelRequestCode:
			if request := new(pgproto3.CancelRequest); request.Decode(packet) == nil {
				c.server.cancel(request)
			}
			return io.EOF
		case code != sslRequestCode && code != gssRequestCode:
			return c.openSession(packet)
		case asked[code] || c.encrypted():
			return errStartupPacket
		default:
			asked[code] = true
			if err := c.answerEncryptionRequest(code); err != nil {
				return err
			}
		}
	}
}

// receivePacket reads no further than the packet, so that nothing sent in the clear can pass for part of a TLS stream.
func (c *conn) receivePacket() ([]byte, error) {
	var length uint32
	if binary.Read(&c.in, binary.BigEndian, &length) != nil {
		return nil, io.EOF
	}
	if length < 8 || length > maxStartupSize {
		return nil, sqlerr.New(pgerrcode.ProtocolViolation, "invalid length of startup packet")
	}
	packet := make([]byte, length-4)
	if _, err := io.ReadFull(&c.in, packet); err != nil {
		return nil, io.EOF
	}
	return packet, nil
}

// negotiate returns the parameters of a start-up message, and tells the client what it has asked for in vain.
func (c *conn) negotiate(packet []byte) (map[string]string, error) {
	asked := binary.BigEndian.Uint32(packet)
	if asked>>16 != 3 {
		return nil, sqlerr.New(pgerrcode.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0 to 3.2", asked>>16, asked&0xffff)
	}
	binary.BigEndian.PutUint32(packet, pgproto3.ProtocolVersion30) // all versions have one layout
	var m pgproto3.StartupMessage
	if m.Decode(packet) != nil {
		return nil, errStartupPacket
	}
	var declined []string
	for _, name := range slices.Sorted(maps.Keys(m.Parameters)) {
		if strings.HasPrefix(name, protocolOptionsPrefix) {
			declined = append(declined, name)
			delete(m.Parameters, name)
		}
	}
	if c.version = min(asked, pgproto3.ProtocolVersion32); declined != nil || c.version != asked {
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: c.version, UnrecognizedOptions: declined})
	}
	if m.Parameters["user"] == "" {
		return nil, sqlerr.New(pgerrcode.InvalidAuthorizationSpecification, "no PostgreSQL user name specified in startup packet")
	}
	return m.Parameters, nil
}

func (c *conn) openSession(packet []byte) error {
	parameters, err := c.negotiate(packet)
	if err != nil {
		return err
	}
	if err := c.logIn(parameters); err != nil {
		if refusal, isRefusal := errors.AsType[*sqlerr.Error](err); isRefusal { // psql hangs up to ask for a password
			c.server.engine.NoteFailedLogin(parameters["user"], c.RemoteAddr().String(), refusal)
		}
		return err
	}
	c.server.register(c)
	c.out.send(&c.key)
	return c.readyForQuery()
}

func (c *conn) logIn(parameters map[string]string) (err error) {
	login := c.server.engine.Login(parameters["user"])
	if err := c.authenticate(login); err != nil {
		return err
	}
	c.out.send(&pgproto3.AuthenticationOk{})
	c.session, err = login.Open(parameters)
	return err
}
