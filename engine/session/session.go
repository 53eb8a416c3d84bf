// Package session runs one client's statements, in transactions.
//
// A Session has the state that SQL and the protocols see: settings, the transaction block, prepared statements, portals
// and kept plans. Each statement runs as an execution, which pins an epoch and reads by itself. It leaves rows to package
// write, definitions to define and access, and rights to permit. Results go to a Client, and nothing here knows a protocol.
package session

import (
	"context"
	"log/slog"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/define"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Session is used by one goroutine at a time.
type Session struct {
	// AfterClose, if set, is the last thing that Close calls.
	AfterClose func()

	runtime   *runtime.Runtime
	login     *catalog.Object // its role, as that was at the start
	permitted *permit.Permits // nil until needed, and when its identity changes
	settings
	presence
	txn              *transaction // nil between transactions
	prepared         map[string]*Prepared
	portals          portals
	temporary        *define.Temporary
	transactionLocks int // how many advisory locks have been taken for the transaction
	shapes           shapes
	searched         searched
}

// A Statement is parsed, and may be described and executed any number of times by its session.
type Statement struct {
	tree ast.Statement
	// text is what it came in. grouped says that others did too.
	text    string
	grouped bool
	// instance, if set, says that tree is only of the same shape.
	instance *instance

	runs      int
	kept      *keptPlan
	described *keptDescription
}

// New starts a session as a role, with the parameters of a start-up message.
func New(r *runtime.Runtime, login *catalog.Object, startup map[string]string) (*Session, error) {
	s := &Session{runtime: r, login: login, prepared: map[string]*Prepared{}, portals: portals{byName: map[string]*Portal{}}}
	s.backend = r.Activity.Add(r.Clock.Now())
	s.id = s.backend.Status().ID
	s.temporary = define.NewTemporary(s.id, s.settingsChanged)
	if err := s.start(startup); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close rolls back what has not been committed, and drops what is temporary.
func (s *Session) Close() {
	if s.AfterClose != nil {
		defer s.AfterClose()
	}
	defer s.runtime.Activity.Remove(s.id)
	s.Wake()
	s.closePortals(anyPortal)
	s.rollback()
	s.unlockSession()
	if err := s.temporary.Close(s.runtime); err != nil {
		slog.Error("cannot drop temporary objects before the next start", "cause", err)
	}
}

// Parse returns the statements of a text, which share one transaction unless they say otherwise.
func (s *Session) Parse(sql string) (statements []*Statement, err error) {
	defer concealIn(sql, &err)
	defer s.abortOn(&err)
	defer sqlerr.Recover(&err)
	if s.dialect() == lexer.Postgres {
		if known := s.shapes.statementFor(sql); known != nil {
			known.text = sql
			return []*Statement{known}, nil
		}
	}
	trees, err := parser.ParseScript(sql, s.dialect(), s.initialDialect())
	for _, tree := range trees {
		statements = append(statements, &Statement{tree: tree, text: sql, grouped: len(trees) > 1})
	}
	return statements, err
}

// ParseFile returns the statements of a script, each as if it had come by itself. COPY's data may be among them.
func (s *Session) ParseFile(sql string) (statements []*Statement, err error) {
	defer concealIn(sql, &err)
	defer sqlerr.Recover(&err)
	trees, err := parser.ParseFile(sql, s.dialect(), s.initialDialect())
	for _, tree := range trees {
		statements = append(statements, &Statement{tree: tree, text: sql})
	}
	return statements, err
}

// Describe says what a statement takes and returns. declared has the kinds of some parameters, or Unknown.
func (s *Session) Describe(st *Statement, declared []vector.Kind) (d Description, err error) {
	defer concealIn(st.text, &err)
	defer s.abortOn(&err)
	defer sqlerr.Recover(&err)
	x, err := s.begin(context.Background(), st, nil)
	if err != nil {
		return d, err
	}
	defer x.release()
	if in := st.instance; in != nil {
		if d, err = x.description(in.of, in.kinds()); err == nil && len(declared) == 0 {
			d.Params = nil
			return d, nil
		}
		if err := st.parseInstance(); err != nil {
			return d, err
		}
	}
	return x.description(st, declared)
}

func (x *execution) description(st *Statement, declared []vector.Kind) (d Description, err error) {
	if known := st.described; known != nil && known.basis == x.basis() && slices.Equal(known.declared, declared) {
		return known.Description, known.err
	}
	own := x.binder
	defer func() { x.binder = own }()
	x.binder = new(*own)
	x.binder.Describing, x.binder.Params = true, slices.Clone(declared)
	d.Columns, d.ReturnsRows, err = x.describe(st.tree)
	d.Params = x.binder.Params
	if i := slices.Index(d.Params, vector.Unknown); i >= 0 && err == nil {
		err = sqlerr.New(pgerrcode.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	if isPlanned(st.tree) {
		st.described = &keptDescription{x.basis(), slices.Clone(declared), d, err}
	}
	return d, err
}

// Execute runs a statement with one row for each parameter, and returns its command tag.
// Outside a transaction block, what it changes is committed by the next Sync.
func (s *Session) Execute(ctx context.Context, st *Statement, args []*vector.Vector, client Client) (tag string, err error) {
	defer concealIn(st.text, &err)
	defer s.abortOn(&err)
	s.announce(st)
	err = within(ctx, s.timeouts.statement, errTimeout, func(ctx context.Context) (err error) {
		tag, err = s.run(ctx, st, args, client)
		return err
	})
	return tag, err
}

// run leaves it to its caller to fail the transaction. While it is blocked in a call to its client, as a
// suspended portal's is, other statements may run.
func (s *Session) run(ctx context.Context, st *Statement, args []*vector.Vector, client Client) (tag string, err error) {
	defer sqlerr.Recover(&err)
	s.runtime.Meter.Statements.Inc()
	x, err := s.begin(ctx, st, client)
	if err != nil {
		return "", err
	}
	defer x.release()
	x.binder.Args = args
	x.txn.statements++
	if st, err = x.resolve(st); err != nil {
		return "", err
	}
	defer x.returnPlan()
	if tag, err = x.execute(st.tree); err != nil {
		return "", x.censor(err)
	}
	return tag, x.sendWarnings()
}
