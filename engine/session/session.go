// Package session runs one client's statements, in transactions.
package session

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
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
	permitted *permits        // nil until needed, and when its identity changes
	settings
	presence
	txn              *transaction // nil between transactions
	prepared         map[string]*Prepared
	portals          portals
	temporary        temporary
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
	s := &Session{
		runtime: r, login: login, prepared: map[string]*Prepared{},
		portals: portals{byName: map[string]*Portal{}}, temporary: temporary{onCommit: map[catalog.ID]ast.OnCommit{}},
	}
	s.backend = r.Activity.Add(r.Clock.Now())
	s.id = s.backend.Status().ID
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
	if err := dropSchemas(s.runtime, s.runtime.State().Catalog.Schema(s.temporary.schema)); err != nil {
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

func (x *execution) describe(tree ast.Statement) (columns []vector.Column, returnsRows bool, err error) {
	switch tree := tree.(type) {
	case *ast.Read:
		q, err := x.binder.Reading(tree)
		if err != nil {
			return nil, false, err
		}
		return q.Shape(), true, nil
	case *ast.Subscribe:
		return x.describeSubscribe(tree)
	case *ast.CopyTo:
		_, _, err = x.describe(tree.Source)
	case *ast.Declare:
		_, _, err = x.describe(tree.Source)
	case *ast.Fetch, *ast.Execute:
		if other := x.referredTo(tree); other != nil {
			return other.Columns, other.ReturnsRows, nil
		}
	case *ast.Insert, *ast.Update, *ast.Delete:
		c, err := x.binder.Change(tree)
		if err != nil || c.Returning == nil {
			return nil, false, err
		}
		return c.Returning.Query.Shape(), true, nil
	case *ast.CreateQuery:
		if tree.Kind == ast.Table { // other definitions are stored as text, and so take no parameters
			_, err = x.binder.Emitting(tree.Query, tree.Emit)
		}
	case *ast.Flush:
		_, _, err = x.bindFlush(tree)
	case *ast.Backup:
		_, err = x.bindBackup(tree)
	case *ast.Show:
		return showColumns(tree), true, nil
	case *ast.ShowTables:
		return x.tablesColumns(tree), true, nil
	case *ast.ShowCreate:
		return x.createColumns(), true, nil
	case *ast.Explain:
		if read, ok := tree.Statement.(*ast.Read); ok {
			_, _, err = x.describe(read)
		}
		return explainColumns, true, err
	}
	return nil, false, err
}

func (x *execution) execute(tree ast.Statement) (tag string, err error) {
	switch tree := tree.(type) {
	case *ast.Read:
		return x.read(tree)
	case *ast.Subscribe:
		return x.subscribe(tree)
	case *ast.CopyTo:
		return x.copyTo(tree)
	case *ast.Declare:
		return "DECLARE CURSOR", x.declare(tree)
	case *ast.Fetch:
		return x.fetch(tree)
	case *ast.Close:
		return x.closeCursor(tree)
	case *ast.Explain:
		return "EXPLAIN", x.explain(tree)
	case *ast.Flush:
		return "FLUSH", x.censorFlush(x.flush(tree))
	case *ast.Backup:
		return "BACKUP", x.backup(tree)
	case *ast.Set:
		return x.set(tree)
	case *ast.Show:
		return "SHOW", x.show(tree)
	case *ast.ShowTables:
		return "SHOW", x.showTables(tree)
	case *ast.ShowCreate:
		return "SHOW", x.showCreate(tree)
	case *ast.CopySetting:
		return "SET", x.assign(tree.To, x.Setting(tree.From), false)
	case *ast.Sequence:
		return tree.Tag, x.sequence(tree)
	case *ast.Transaction:
		return x.control(tree)
	case *ast.SetTransaction:
		return "SET", x.setTransaction(tree)
	case *ast.Savepoint:
		return tree.Action, x.savepoint(tree)
	case *ast.Prepare:
		return "PREPARE", x.prepare(tree)
	case *ast.Execute:
		return x.executePrepared(tree)
	case *ast.Deallocate:
		return x.deallocate(tree)
	case *ast.Discard:
		return "DISCARD " + tree.What, x.discard(tree)
	case *ast.Unlisten: // there is no LISTEN
		return "UNLISTEN", nil
	}
	if err := x.checkWritable(tree); err != nil {
		return "", err
	}
	tree, hints := withoutHints(tree)
	if err := x.noteSkipped(hints); err != nil {
		return "", err
	}
	return x.change(tree)
}

func (x *execution) change(tree ast.Statement) (tag string, err error) {
	switch tree := tree.(type) {
	case *ast.Insert:
		rows, err := x.changeRows(tree)
		return "INSERT 0 " + strconv.Itoa(rows), err
	case *ast.Update:
		rows, err := x.changeRows(tree)
		return fmt.Sprintf("UPDATE %d", rows), err
	case *ast.Delete:
		rows, err := x.changeRows(tree)
		return fmt.Sprintf("DELETE %d", rows), err
	case *ast.Truncate:
		return "TRUNCATE TABLE", x.truncateIfPermitted(tree)
	case *ast.CopyFrom:
		rows, err := x.copyFrom(tree)
		return fmt.Sprintf("COPY %d", rows), err
	case *ast.CreateRelation:
		return "CREATE " + string(tree.Kind), x.createRelation(tree)
	case *ast.CreateSchema:
		return "CREATE SCHEMA", x.createSchema(tree)
	case *ast.CreateFunction:
		return "CREATE FUNCTION", x.createFunction(tree)
	case *ast.CreateQuery:
		if tree.Kind == ast.Table {
			return x.createTableAs(tree)
		}
		return "CREATE " + string(tree.Kind), x.createQuery(tree)
	case *ast.CreateIndex:
		return "CREATE INDEX", x.createIndex(tree)
	case *ast.Alter:
		return "ALTER " + string(tree.Kind), x.alterObject(tree)
	case *ast.Comment:
		return "COMMENT", x.comment(tree)
	case *ast.Access:
		return tree.Tag, x.changeAccess(tree)
	case *ast.Drop:
		return "DROP " + string(tree.Kind), x.drop(tree)
	}
	return "", sqlerr.Unsupported("this statement")
}
