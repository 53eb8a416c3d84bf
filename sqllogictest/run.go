package sqllogictest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Options say how to run a script. The zero value runs it as written.
type Options struct {
	Setup   []string      // SQL for each new connection
	Timeout time.Duration // for each statement; a minute if zero
	Excuses Excuses
	Views   *ViewMode
	// CleanUp drops what the script made, so that the server can take another.
	CleanUp bool
	// Restart is called after each statement that leaves no transaction open. The runner then
	// connects again and repeats the script's SET statements.
	Restart func() error
}

// A Summary is the outcome of a script.
type Summary struct {
	Passed   int
	Excused  int // failed as Options.Excuses said they would
	Failures []Failure
	Elapsed  time.Duration
}

// A Failure is a record that did not do what the script says.
type Failure struct {
	Path string
	Line int
	SQL  string
	Err  error
}

func (f Failure) String() string {
	return fmt.Sprintf("%s:%d: %s\n%s", f.Path, f.Line, f.SQL, strings.TrimSpace(f.Err.Error()))
}

type runner struct {
	Options
	script    *Script
	server    Server
	client    *client
	checker   checker
	footprint footprint
	excuses   map[int]string
	summary   Summary
}

// Run runs a script on one connection. A record that fails does not stop it; the error is for
// whatever does, such as a lost connection.
func Run(script *Script, server Server, options Options) (Summary, error) {
	r := &runner{
		Options: options,
		script:  script,
		server:  server,
		checker: checker{classic: script.classic, labels: map[string]string{}},
		excuses: options.Excuses[excuseKey(script.Path)],
	}
	if err := r.connect(); err != nil {
		return Summary{}, err
	}
	defer func() { r.client.close() }()
	start := time.Now()
	err := r.runRecords()
	r.summary.Elapsed = time.Since(start)
	if r.CleanUp && !r.client.conn.IsClosed() {
		err = errors.Join(err, r.cleanUp())
	}
	return r.summary, err
}

func (r *runner) connect() error {
	setup := slices.Concat([]string{"SET TimeZone = 'UTC'"}, r.Setup, r.footprint.settings)
	c, err := connect(r.server, setup, cmp.Or(r.Timeout, time.Minute))
	if err == nil {
		r.client = c
	}
	return err
}

func (r *runner) runRecords() error {
	runQueries := r.runQueries
	if r.Views != nil {
		runQueries = newViewRunner(r).runQueries
	}
	for records := r.script.records; len(records) > 0; {
		n := slices.IndexFunc(records, func(rec *record) bool { return !rec.isQuery() })
		if n < 0 {
			return runQueries(records)
		}
		if err := runQueries(records[:n]); err != nil {
			return err
		}
		if err := r.runStatement(records[n]); err != nil {
			return err
		}
		records = records[n+1:]
	}
	return nil
}

func (r *runner) runQueries(queries []*record) error {
	for _, q := range queries {
		if err := r.tally(q, r.checkQuery(q, q.sql)); err != nil {
			return err
		}
	}
	return nil
}

// checkQuery requires that sql gives the result of q.
func (r *runner) checkQuery(q *record, sql string) error {
	result, err := r.client.query(sql)
	if err != nil {
		return err
	}
	return r.checker.check(q, result)
}

func (r *runner) runStatement(s *record) error {
	_, err := r.client.query(s.sql)
	if err == nil {
		r.footprint.note(s.sql)
	}
	if err := r.tally(s, checkStatement(s, err)); err != nil {
		return err
	}
	if r.Restart == nil || r.client.inTransaction() {
		return nil
	}
	if err := r.Restart(); err != nil {
		return fmt.Errorf("restart after line %d: %w", s.line, err)
	}
	r.client.close()
	return r.connect()
}

func checkStatement(s *record, err error) error {
	switch code := sqlState(err); {
	case !s.fails:
		return err
	case err == nil:
		return errors.New("succeeded, but should fail")
	case code == "" || s.code != "" && code != s.code:
		return fmt.Errorf("want %s, got: %w", cmp.Or(s.code, "an error from the server"), err)
	}
	return nil
}

// tally counts a record's outcome. It returns an error if no more can be run.
func (r *runner) tally(rec *record, failure error) error {
	excuse, excused := r.excuses[rec.line]
	if excused {
		failure = checkExcuse(excuse, failure)
	}
	switch {
	case failure != nil:
		r.summary.Failures = append(r.summary.Failures, Failure{r.script.Path, rec.line, rec.sql, failure})
	case excused:
		r.summary.Excused++
	default:
		r.summary.Passed++
	}
	if r.client.conn.IsClosed() {
		return fmt.Errorf("the connection was lost at line %d", rec.line)
	}
	return nil
}

func (r *runner) cleanUp() error {
	statements := r.footprint.drops()
	if r.client.inTransaction() {
		statements = slices.Insert(statements, 0, "ROLLBACK")
	}
	return r.client.execAll(statements)
}
