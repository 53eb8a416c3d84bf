package session

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Portal is a statement with its arguments, whose rows may be taken a few at a time. The protocol's Bind makes one,
// and so does DECLARE. Both the protocol and SQL can name either.
type Portal struct {
	*Prepared
	// Formats are the protocol's codes for the result's columns.
	Formats []int16

	session *Session
	name    string
	args    []*vector.Vector
	serial  int // its place among all that the session has had
	opened  time.Time
	// hold says that it outlives its transaction, if that commits, and committed that it has.
	hold, committed bool
	binary          bool // it was declared so

	cursor          *cursor
	scroll          *scroll // in place of cursor, if it can go back
	running, failed bool
	position        int64 // how many rows it has passed
	onRow           bool
}

// portals are a session's, by name.
type portals struct {
	byName map[string]*Portal
	opened int
}

var binaryFormats = []int16{1}

// Bind makes a portal that lasts until the transaction ends. The empty name is reused.
func (s *Session) Bind(name string, prepared *Prepared, args []*vector.Vector, formats []int16) error {
	if s.Status() == Failed && (prepared.Statement == nil || !recovers(prepared.Statement.tree)) {
		return ErrAborted
	}
	if name == "" {
		s.ClosePortal(name)
	}
	if err := s.portals.checkFree(name); err != nil {
		return err
	}
	if prepared.runs++; prepared.Statement != nil {
		prepared.describeAgain(s)
	}
	s.open(name, &Portal{Prepared: prepared, args: args, Formats: formats})
	return nil
}

func (all *portals) checkFree(name string) error {
	if all.byName[name] != nil {
		return sqlerr.New(pgerrcode.DuplicateCursor, "cursor %q already exists", name)
	}
	if name == "" { // so that a client that has too many can still close them
		return nil
	}
	return portalQuota.admit(namedIn(all.byName))
}

func (s *Session) open(name string, p *Portal) {
	s.portals.opened++
	p.session, p.name, p.serial, p.opened = s, name, s.portals.opened, s.transaction().began
	s.portals.byName[name] = p
}

// Portal returns the one of a name.
func (s *Session) Portal(name string) (*Portal, error) { return s.portals.named("portal", name) }

func (all *portals) named(noun, name string) (*Portal, error) {
	if p := all.byName[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(pgerrcode.InvalidCursorName, "%s %q does not exist", noun, name)
}

// ClosePortal closes the one of a name, if there is one.
func (s *Session) ClosePortal(name string) {
	if p := s.portals.byName[name]; p != nil {
		delete(s.portals.byName, name)
		p.stop()
	}
}

func (s *Session) closePortals(where func(*Portal) bool) {
	for name, p := range s.portals.byName {
		if where(p) {
			s.ClosePortal(name)
		}
	}
}

func anyPortal(*Portal) bool { return true }

func (p *Portal) stop() {
	if p.cursor != nil {
		p.cursor.close()
	}
}

// Formats returns those in which the simple protocol sends a statement's rows: text, but from a BINARY cursor.
func (s *Session) Formats(st *Statement) []int16 {
	if fetch, ok := st.tree.(*ast.Fetch); ok && s.portals.byName[fetch.Cursor] != nil && s.portals.byName[fetch.Cursor].binary {
		return binaryFormats
	}
	return nil
}

// Run goes on with the statement until it is done or has sent limit more rows; zero is no limit. A continuous result
// stops short of the limit once it has sent the rows that are ready. The tag is empty until the statement is done.
func (p *Portal) Run(ctx context.Context, limit int, client Client) (tag string, err error) {
	s := p.session
	if p.cursor == nil && p.scroll == nil && !p.failed && (limit == 0 || !p.ReturnsRows) {
		p.running = true
		tag, err = s.Execute(ctx, p.Statement, p.args, client)
		p.running, p.cursor, p.failed = false, &cursor{done: true, tag: tag}, err != nil || !p.ReturnsRows
		return tag, err
	}
	defer s.abortOn(&err)
	if s.Status() == Failed {
		return "", ErrAborted
	}
	s.announce(p.Statement)
	fetch, rows := ast.Fetch{Direction: ast.Forward, Count: int64(limit)}, 0
	if limit == 0 {
		fetch.Count = toTheEnd
	}
	err = within(ctx, s.timeouts.statement, errTimeout, func(ctx context.Context) (err error) {
		rows, err = p.move(ctx, fetch, client)
		return err
	})
	if err != nil || p.onRow {
		return "", err
	}
	return p.tagFor(rows), nil
}

// tagFor counts only the rows of one Run.
func (p *Portal) tagFor(rows int) string {
	if p.cursor == nil {
		return "SELECT " + strconv.Itoa(rows)
	}
	if verb := strings.TrimRight(p.cursor.tag, "0123456789"); verb != p.cursor.tag {
		return verb + strconv.Itoa(rows)
	}
	return p.cursor.tag
}

func init() {
	declareLive(12077, "pg_catalog.pg_cursors",
		"name text, statement text, is_holdable bool, is_binary bool, is_scrollable bool, creation_time timestamptz", (*execution).listPortals)
}

func (x *execution) listPortals(rows *pgcatalog.Rows) error {
	for _, name := range slices.Sorted(maps.Keys(x.portals.byName)) {
		p := x.portals.byName[name]
		rows.Add(name, secret.SQL(p.SQL), p.hold, p.binary, p.scroll != nil, p.opened)
	}
	return nil
}
