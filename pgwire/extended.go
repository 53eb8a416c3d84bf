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

// A prepared is the outcome of a Parse message.
type prepared struct {
	sql       string
	statement *session.Statement // nil if the text was empty
	session.Description
}

func (c *conn) parse(m *pgproto3.Parse) error {
	c.source = m.Query
	if m.Name == "" {
		delete(c.statements, "")
	} else if c.statements[m.Name] != nil {
		return sqlerr.New(pgerrcode.DuplicatePreparedStatement, "prepared statement %q already exists", m.Name)
	}
	declared, err := declaredKinds(m.ParameterOIDs)
	if err != nil {
		return err
	}
	statements, err := c.session.Parse(m.Query)
	if err != nil {
		return err
	}
	if len(statements) > 1 {
		return sqlerr.New(pgerrcode.SyntaxError, "cannot insert multiple commands into a prepared statement")
	}
	s := &prepared{sql: m.Query}
	if len(statements) == 1 {
		s.statement = statements[0]
		if s.Description, err = c.session.Describe(s.statement, declared); err != nil {
			return err
		}
	}
	c.statements[m.Name] = s
	c.out.send(&pgproto3.ParseComplete{})
	return nil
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
	s, err := c.statementNamed(m.PreparedStatement)
	if err != nil {
		return err
	}
	if m.DestinationPortal != "" && c.portals[m.DestinationPortal] != nil {
		return sqlerr.New(pgerrcode.DuplicateCursor, "cursor %q already exists", m.DestinationPortal)
	}
	if err := checkBind(m, s); err != nil {
		return err
	}
	args, err := c.decodeArgs(m, s.Params)
	if err != nil {
		return err
	}
	if err := c.closePortal(m.DestinationPortal); err != nil {
		return err
	}
	p := c.newPortal(s.statement, args)
	p.prepared, p.formats = s, m.ResultFormatCodes
	c.portals[m.DestinationPortal] = p
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func checkBind(m *pgproto3.Bind, s *prepared) error {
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
		s, err := c.statementNamed(m.Name)
		if err != nil {
			return err
		}
		oids := make([]uint32, len(s.Params))
		for i, kind := range s.Params {
			oids[i] = kind.OID()
		}
		c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		c.out.send(s.describeRows(nil))
	case portalObject:
		if columns, declared := c.session.CursorColumns(m.Name); declared { // as psycopg asks after DECLARE
			c.out.send(rowDescription(columns, nil))
			return nil
		}
		p, err := c.portalNamed(m.Name)
		if err != nil {
			return err
		}
		c.out.send(p.prepared.describeRows(p.formats))
	default:
		return sqlerr.New(pgerrcode.ProtocolViolation, "invalid DESCRIBE message subtype %d", m.ObjectType)
	}
	return nil
}

func (s *prepared) describeRows(f formats) pgproto3.BackendMessage {
	if !s.ReturnsRows {
		return &pgproto3.NoData{}
	}
	return rowDescription(s.Columns, f)
}

func (c *conn) execute(m *pgproto3.Execute) error {
	p, err := c.portalNamed(m.Portal)
	if err != nil {
		return err
	}
	if p.statement == nil {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	if p.cursor != nil && c.session.Status() == session.Failed {
		return sqlerr.New(pgerrcode.InFailedSQLTransaction, "current transaction is aborted, commands ignored until end of transaction block")
	}
	c.source = p.prepared.sql
	if err := p.run(max(0, int(int32(m.MaxRows)))); err != nil {
		return err
	}
	p.complete()
	return nil
}

func (c *conn) closeNamed(m *pgproto3.Close) error {
	switch m.ObjectType {
	case statementObject:
		delete(c.statements, m.Name)
	case portalObject:
		if err := c.closePortal(m.Name); err != nil {
			return err
		}
	default:
		return sqlerr.New(pgerrcode.ProtocolViolation, "invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}

// deallocate carries out DEALLOCATE. An empty name is ALL.
func (c *conn) deallocate(name string) error {
	if name == "" {
		clear(c.statements)
		return nil
	}
	_, err := c.statementNamed(name)
	delete(c.statements, name)
	return err
}

func (c *conn) statementNamed(name string) (*prepared, error) {
	if s := c.statements[name]; s != nil {
		return s, nil
	}
	if name == "" {
		return nil, sqlerr.New(pgerrcode.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(pgerrcode.InvalidSQLStatementName, "prepared statement %q does not exist", name)
}

func (c *conn) portalNamed(name string) (*portal, error) {
	if p := c.portals[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(pgerrcode.InvalidCursorName, "portal %q does not exist", name)
}
