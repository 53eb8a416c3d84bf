package runtime

import (
	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// link gives a loaded object the Go functions that it calls. It may be dropped later in the journal, so one that is
// missing is left for checkProgram.
func (r *Runtime) link(o *catalog.Object) { _ = r.GoFunctions.Link(o) }

// checkProgram refuses a catalog that needs Go code which this process does not have.
func (r *Runtime) checkProgram(c *catalog.Catalog) error {
	for _, o := range c.Objects() {
		if o.IsBuiltIn() {
			continue
		}
		lack := r.GoFunctions.Link(o)
		if err := r.checkGoConnector(o); err != nil {
			lack = sqlerr.From(err)
		}
		if lack != nil {
			return sqlerr.New(lack.Code, "cannot open the data directory: %s: %s", o, lack.Message).WithDetail("%s", lack.Detail).
				WithHint("Nothing is lost. Open it from a Go program that registers this as it was, and then drop what is no longer wanted.")
		}
	}
	return nil
}

func (r *Runtime) checkGoConnector(o *catalog.Object) error {
	if len(o.Options) == 0 {
		return nil
	}
	chosen, spec, err := r.Connectors().Connector(o)
	switch {
	case !chosen.InProcess:
		return nil // its own goroutine reports what is wrong with another
	case err != nil:
	case o.Kind == ast.Sink:
		_, err = chosen.RemoteSink(spec)
	default:
		_, err = chosen.Feed(spec)
	}
	return err
}
