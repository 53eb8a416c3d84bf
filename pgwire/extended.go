package pgwire

import (
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/form"
)

// What a Describe or Close names.
const (
	statementObject = 'S'
	portalObject    = 'P'
)

func (c *conn) parse(m *pgproto3.Parse) error {
	c.source = m.Query
	declared, err := declaredKinds(m.ParameterOIDs)
	if err == nil {
		err = c.session.Prepare(m.Name, m.Query, declared)
	}
	if err == nil {
		c.out.send(&pgproto3.ParseComplete{})
	}
	return err
}

func declaredKinds(oids []uint32) ([]vector.Kind, error) {
	kinds := make([]vector.Kind, len(oids))
	for i, oid := range oids {
		var known bool
		if kinds[i], known = vector.KindWithOID(oid); !known && oid != 0 {
			return nil, sqlerr.Unsupported("the type of parameter $%d, with OID %d,", i+1, oid)
		}
	}
	return kinds, nil
}

func (c *conn) bind(m *pgproto3.Bind) error {
	s, err := c.session.Prepared(m.PreparedStatement)
	if err != nil {
		return err
	}
	if err := checkBind(m, s); err != nil {
		return err
	}
	args, err := c.decodeArgs(m, s.Params)
	if err != nil {
		return err
	}
	if err := c.session.Bind(m.DestinationPortal, s, args, m.ResultFormatCodes); err != nil {
		return err
	}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func checkBind(m *pgproto3.Bind, s *session.Prepared) error {
	if n := len(m.ParameterFormatCodes); n > 1 && n != len(m.Parameters) {
		return sqlerr.New(pgerrcode.ProtocolViolation, "bind message has %d parameter formats but %d parameters", n, len(m.Parameters))
	}
	if len(m.Parameters) != len(s.Params) {
		return sqlerr.New(pgerrcode.ProtocolViolation, "bind message supplies %d parameters, but prepared statement %q requires %d",
			len(m.Parameters), m.PreparedStatement, len(s.Params))
	}
	if n := len(m.ResultFormatCodes); s.ReturnsRows && n > 1 && n != len(s.Columns) {
		return sqlerr.New(pgerrcode.ProtocolViolation, "bind message has %d result formats but query has %d columns", n, len(s.Columns))
	}
	for _, codes := range [...][]int16{m.ParameterFormatCodes, m.ResultFormatCodes} {
		for _, code := range codes {
			if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
				return sqlerr.New(pgerrcode.InvalidParameterValue, "unsupported format code: %d", code)
			}
		}
	}
	return nil
}

func (c *conn) decodeArgs(m *pgproto3.Bind, kinds []vector.Kind) ([]*vector.Vector, error) {
	args := make([]*vector.Vector, len(kinds))
	for i, kind := range kinds {
		args[i] = vector.New(kind)
		if m.Parameters[i] == nil {
			args[i].AppendNull()
			continue
		}
		var parse form.Parser
		if formats(m.ParameterFormatCodes).at(i) == pgproto3.BinaryFormat {
			parse = form.BinaryParser(kind.Type())
		} else {
			parse = form.TextParser(kind.Type(), c.session.Zone())
		}
		word, err := parse(args[i], m.Parameters[i])
		if err != nil {
			return nil, sqlerr.From(err).WithWhere("%s parameter $%d", portalTitle(m.DestinationPortal), i+1)
		}
		args[i].AppendWord(word)
	}
	return args, nil
}

func portalTitle(name string) string {
	if name == "" {
		return "unnamed portal"
	}
	return fmt.Sprintf("portal %q", name)
}

func (c *conn) describe(m *pgproto3.Describe) error {
	switch m.ObjectType {
	case statementObject:
		return c.describeStatement(m.Name)
	case portalObject:
		return c.describePortal(m.Name)
	}
	return sqlerr.New(pgerrcode.ProtocolViolation, "invalid DESCRIBE message subtype %d", m.ObjectType)
}

func (c *conn) describeStatement(name string) error {
	s, err := c.session.Prepared(name)
	if err != nil {
		return err
	}
	rows, err := c.describeRows(s, nil)
	if err != nil {
		return err
	}
	oids := make([]uint32, len(s.Params))
	for i, kind := range s.Params {
		oids[i] = kind.OID()
	}
	c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	c.out.send(rows)
	return nil
}

func (c *conn) describePortal(name string) error {
	p, err := c.session.Portal(name)
	if err != nil {
		return err
	}
	rows, err := c.describeRows(p.Prepared, p.Formats)
	if err == nil {
		c.out.send(rows)
	}
	return err
}

func (c *conn) describeRows(s *session.Prepared, f formats) (pgproto3.BackendMessage, error) {
	switch {
	case !s.ReturnsRows:
		return &pgproto3.NoData{}, nil
	case c.session.Status() == session.Failed:
		return nil, session.ErrAborted
	}
	return c.out.rowDescription(s.Columns, f), nil
}

func (c *conn) execute(m *pgproto3.Execute) error {
	bound, err := c.session.Portal(m.Portal)
	if err != nil {
		return err
	}
	if bound.Statement == nil {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	c.source = bound.SQL
	r := c.statement.start(c, bound.Prepared, bound.Formats)
	if err := r.run(func() (string, error) { return bound.Run(r.ctx, max(0, int(int32(m.MaxRows))), r) }); err != nil {
		return err
	}
	r.complete()
	return nil
}

func (c *conn) closeNamed(m *pgproto3.Close) error {
	switch m.ObjectType {
	case statementObject:
		c.session.Deallocate(m.Name)
	case portalObject:
		c.session.ClosePortal(m.Name)
	default:
		return sqlerr.New(pgerrcode.ProtocolViolation, "invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}
