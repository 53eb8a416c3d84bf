package pgwire

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
)

const (
	alpnProtocol = "postgresql"
	// handshakeRecord starts a TLS stream. As the first byte of a start-up packet it would make that far too long.
	handshakeRecord = 0x16
)

func (s *server) prepareTLS(address net.Addr) (err error) {
	if s.Certificate, err = s.CertificateAt(address); s.Certificate == nil || err != nil {
		return err
	}
	s.tls = &tls.Config{Certificates: []tls.Certificate{*s.Certificate}, NextProtos: []string{alpnProtocol}, SessionTicketsDisabled: true}
	s.binding, err = channelBinding(s.Certificate)
	return err
}

func (c *conn) encrypted() bool {
	_, is := c.in.socket.(*tls.Conn)
	return is
}

// acceptDirectTLS shakes hands with a client that starts with that, as sslnegotiation=direct makes it.
func (c *conn) acceptDirectTLS() error {
	if _, err := io.CopyN(&c.in.ahead, c.socket, 1); err != nil {
		return io.EOF
	}
	if c.in.ahead.Bytes()[0] != handshakeRecord {
		return nil
	}
	c.in.ahead.Reset()
	if c.server.tls == nil {
		return io.EOF
	}
	state, err := c.encrypt(&peeked{c.socket, io.MultiReader(bytes.NewReader([]byte{handshakeRecord}), c.socket)})
	if err == nil && state.NegotiatedProtocol != alpnProtocol { // the client may have meant another kind of server
		return io.EOF
	}
	return err
}

// A peeked connection is read from its start again.
type peeked struct {
	net.Conn
	whole io.Reader
}

func (p *peeked) Read(b []byte) (int, error) { return p.whole.Read(b) }

func (c *conn) answerEncryptionRequest(code uint32) error {
	if code != sslRequestCode || c.server.tls == nil {
		c.out.buffer = append(c.out.buffer, 'N')
		return c.out.flush()
	}
	c.out.buffer = append(c.out.buffer, 'S')
	if err := c.out.flush(); err != nil {
		return err
	}
	_, err := c.encrypt(c.socket)
	return err
}

// encrypt fails with io.EOF, because a TLS alert has told the client all that it can be told.
func (c *conn) encrypt(socket net.Conn) (tls.ConnectionState, error) {
	secure := tls.Server(socket, c.server.tls)
	if secure.Handshake() != nil {
		return tls.ConnectionState{}, io.EOF
	}
	c.in.socket, c.out.socket = secure, secure
	return secure.ConnectionState(), nil
}
