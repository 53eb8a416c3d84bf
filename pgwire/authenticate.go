package pgwire

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/streamsql/streamsql/endpoint"
	"github.com/streamsql/streamsql/engine"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	plainMechanism = "SCRAM-SHA-256"
	boundMechanism = "SCRAM-SHA-256-PLUS"
)

var errMalformedSCRAM = sqlerr.New(pgerrcode.ProtocolViolation, "malformed SCRAM message")

// channelBinding ties a login to the server's certificate, so that nobody in the middle can pass it on.
// None is defined for a signature that has no hash of its own.
func channelBinding(certificate *tls.Certificate) (scram.ChannelBinding, error) {
	leaf, err := x509.ParseCertificate(certificate.Certificate[0])
	if err != nil || leaf.SignatureAlgorithm == x509.PureEd25519 {
		return scram.ChannelBinding{}, err
	}
	return scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
}

// authenticate returns nil once the client has shown that it may make a login.
func (c *conn) authenticate(login *engine.Login) error {
	if !endpoint.IsLoopback(c.socket.RemoteAddr()) {
		if refusal := c.server.AdmitRemote(login.NeedsPassword(), c.encrypted()); refusal != nil {
			return refusal
		}
	}
	if !login.NeedsPassword() {
		return nil
	}
	c.codec.SetMaxBodyLen(maxStartupSize)
	defer c.codec.SetMaxBodyLen(maxMessageSize())
	proved, err := c.converse(scram.StoredCredentials(login.Verifier))
	if err == nil && !proved {
		err = login.Refusal()
	}
	return err
}

// converse runs SCRAM, in which the user is that of the start-up message.
func (c *conn) converse(credentials scram.StoredCredentials) (proved bool, err error) {
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return credentials, nil })
	if err != nil {
		return false, err
	}
	mechanisms, conversation := []string{plainMechanism}, server.NewConversation()
	if c.encrypted() && c.server.binding.IsSupported() {
		mechanisms, conversation = []string{boundMechanism, plainMechanism}, server.NewConversationWithChannelBinding(c.server.binding)
	}
	first, err := ask[*pgproto3.SASLInitialResponse](c, &pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, pgproto3.AuthTypeSASL)
	if err != nil {
		return false, err
	}
	if !slices.Contains(mechanisms, first.AuthMechanism) {
		return false, sqlerr.New(pgerrcode.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	challenge, err := conversation.Step(string(first.Data))
	if binds := strings.HasPrefix(string(first.Data), "p="); err != nil || binds != (first.AuthMechanism == boundMechanism) {
		return false, errMalformedSCRAM
	}
	final, err := ask[*pgproto3.SASLResponse](c, &pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)}, pgproto3.AuthTypeSASLContinue)
	if err != nil {
		return false, err
	}
	switch outcome, _ := conversation.Step(string(final.Data)); { // the outcome says what the error would
	case conversation.Valid():
		c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(outcome)})
		return true, nil
	case outcome == scram.ErrInvalidProof:
		return false, nil
	case outcome == scram.ErrChannelBindingsDontMatch:
		return false, sqlerr.New(pgerrcode.InvalidAuthorizationSpecification, "SCRAM channel binding check failed")
	}
	return false, errMalformedSCRAM
}

// ask sends a request for authentication, and returns the client's answer.
func ask[Answer pgproto3.FrontendMessage](c *conn, request pgproto3.BackendMessage, authType uint32) (answer Answer, err error) {
	c.out.send(request)
	if err := cmp.Or(c.codec.SetAuthType(authType), c.out.flush()); err != nil {
		return answer, err
	}
	message, err := c.codec.Receive()
	if _, leaving := message.(*pgproto3.Terminate); leaving || c.in.err != nil { // as psql does, to prompt for the password
		return answer, io.EOF
	}
	answer, expected := message.(Answer)
	if err != nil || !expected {
		return answer, errMalformedSCRAM
	}
	return answer, nil
}
