package session

import (
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog/pgcatalog"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Prepared is a statement that has been described and named, by the protocol or by PREPARE. No rollback undoes that.
type Prepared struct {
	SQL       string
	Statement *Statement // nil if the text was empty
	Description

	made    time.Time
	fromSQL bool
	runs    int
}

// Prepare names a text of at most one statement. The empty name is reused. declared is as for Describe.
func (s *Session) Prepare(name, sql string, declared []vector.Kind) (err error) {
	defer s.abortOn(&err)
	if name == "" {
		delete(s.prepared, name)
	}
	statements, err := s.Parse(sql)
	if err != nil {
		return err
	}
	p := &Prepared{SQL: sql, Description: Description{Params: declared}}
	if len(statements) > 1 {
		return sqlerr.New(pgerrcode.SyntaxError, "cannot insert multiple commands into a prepared statement")
	} else if len(statements) == 1 {
		p.Statement = statements[0]
	}
	return s.addPrepared(name, p)
}

// addPrepared describes a statement, of which p has the declared parameters, and names it.
func (s *Session) addPrepared(name string, p *Prepared) (err error) {
	if p.Statement != nil {
		if p.Description, err = s.Describe(p.Statement, p.Params); err != nil {
			return err
		}
	}
	if s.prepared[name] != nil {
		return sqlerr.New(pgerrcode.DuplicatePreparedStatement, "prepared statement %q already exists", name)
	}
	if err := preparedQuota.admit(namedIn(s.prepared)); err != nil && name != "" {
		return err
	}
	p.made, s.prepared[name] = s.runtime.Clock.Now(), p
	return nil
}

// referredTo returns the statement whose rows a FETCH or EXECUTE gives, if it is there.
func (s *Session) referredTo(tree ast.Statement) *Prepared {
	switch tree := tree.(type) {
	case *ast.Fetch:
		if p := s.portals.byName[tree.Cursor]; p != nil && !tree.Move {
			return p.Prepared
		}
	case *ast.Execute:
		return s.prepared[tree.Name]
	}
	return nil
}

// describeAgain keeps up with what a FETCH or EXECUTE names, which may be made anew with other columns.
func (p *Prepared) describeAgain(s *Session) {
	if other := s.referredTo(p.Statement.tree); other != nil {
		p.Columns, p.ReturnsRows = other.Columns, other.ReturnsRows
	}
}

// Prepared returns the statement of a name.
func (s *Session) Prepared(name string) (*Prepared, error) {
	if p := s.prepared[name]; p != nil {
		return p, nil
	}
	if name == "" {
		return nil, sqlerr.New(pgerrcode.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, sqlerr.New(pgerrcode.InvalidSQLStatementName, "prepared statement %q does not exist", name)
}

// Deallocate drops the statement of a name, if there is one.
func (s *Session) Deallocate(name string) { delete(s.prepared, name) }

func (s *Session) deallocateAll() {
	maps.DeleteFunc(s.prepared, func(name string, _ *Prepared) bool { return name != "" })
}

func (x *execution) prepare(prepare *ast.Prepare) error {
	declared, err := bind.Kinds(prepare.Params)
	if err != nil {
		return err
	}
	st := &Statement{tree: prepare.Statement, text: x.statement.text}
	return x.addPrepared(prepare.Name, &Prepared{SQL: st.text, Statement: st, Description: Description{Params: declared}, fromSQL: true})
}

func (x *execution) deallocate(deallocate *ast.Deallocate) (tag string, err error) {
	if deallocate.Name == "" {
		x.deallocateAll()
		return "DEALLOCATE ALL", nil
	}
	_, err = x.Prepared(deallocate.Name)
	x.Deallocate(deallocate.Name)
	return "DEALLOCATE", err
}

func (x *execution) executePrepared(execute *ast.Execute) (tag string, err error) {
	p, err := x.Prepared(execute.Name)
	if err != nil {
		return "", err
	}
	if p.Statement == nil {
		return "EXECUTE", nil
	}
	if _, isCircular := p.Statement.tree.(*ast.Execute); isCircular {
		return "", sqlerr.Unsupported("EXECUTE of a prepared EXECUTE")
	}
	args, err := x.bindArgs(execute, p.Params)
	if err != nil {
		return "", err
	}
	x.release()
	p.runs++
	if tag, err = x.run(x.ctx, p.Statement, args, x.client); err != nil {
		unplaced := *sqlerr.From(err)
		unplaced.Pos = 0 // it is in another text
		return "", &unplaced
	}
	return tag, nil
}

func (x *execution) bindArgs(execute *ast.Execute, params []vector.Kind) (args []*vector.Vector, err error) {
	if len(params) > 0 && len(execute.Args) != len(params) {
		return nil, sqlerr.New(pgerrcode.SyntaxError, "wrong number of parameters for prepared statement %q", execute.Name).
			WithDetail("Expected %d parameters but got %d.", len(params), len(execute.Args))
	}
	args = make([]*vector.Vector, len(params))
	for i := 0; err == nil && i < len(params); i++ {
		args[i], err = x.binder.Constant(execute.Args[i], params[i].Type(), "EXECUTE")
	}
	return args, err
}

func init() {
	declareLive(12095, "pg_catalog.pg_prepared_statements", `name text, statement text, prepare_time timestamptz,
		parameter_types _regtype, result_types _regtype, from_sql bool, generic_plans int8 =0, custom_plans int8`, (*execution).listPrepared)
}

func (x *execution) listPrepared(rows *pgcatalog.Rows) error {
	for _, name := range slices.Sorted(maps.Keys(x.prepared)) {
		if name == "" {
			continue
		}
		p := x.prepared[name]
		var results []vector.Reference
		if p.ReturnsRows {
			results = regtypes(vector.Kinds(p.Columns))
		}
		rows.Add(name, secret.SQL(p.SQL), p.made, regtypes(p.Params), results, p.fromSQL, p.runs)
	}
	return nil
}

func regtypes(kinds []vector.Kind) []vector.Reference {
	types := make([]vector.Reference, len(kinds))
	for i, kind := range kinds {
		types[i] = vector.Reference{OID: kind.OID(), Name: []byte(kind.String())}
	}
	return types
}
