package session

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// Temporary objects are ordinary ones, in a schema that the end of their session drops, or else the next start.
type temporary struct {
	schema   string // empty until the session first makes one
	onCommit map[catalog.ID]ast.OnCommit
}

// namesTemporary reports whether a new object of some name would be temporary.
func (x *execution) namesTemporary(name ast.Name) bool {
	if name.Schema != "" {
		return catalog.IsTemporary(name.Schema)
	}
	return slices.Index(setting.Names(x.Setting(setting.SearchPath)), ast.TemporarySchema) == 0
}

// temporarySchema returns the session's, which it creates if need be.
func (x *execution) temporarySchema(name ast.Name) (string, error) {
	own := catalog.TemporarySchema(x.id)
	if !slices.Contains([]string{"", ast.TemporarySchema, own}, name.Schema) {
		return "", sqlerr.New(pgerrcode.InvalidTableDefinition, "cannot create relations in temporary schemas of other sessions").At(name.Pos)
	}
	if x.requireOnDatabase(catalog.Temporary) != nil {
		return "", errDenied("permission denied to create temporary tables in database %q", x.Database()).At(name.Pos)
	}
	if x.binder.Catalog.Schema(own) != nil {
		return own, nil
	}
	x.temporary.schema = own
	x.settingsChanged()
	return own, x.create(&catalog.Object{Kind: ast.Schema, Name: own})
}

// placeView makes a view temporary if it reads something that is.
func (x *execution) placeView(create *ast.CreateQuery) (*ast.CreateQuery, error) {
	if x.temporary.schema == "" || create.Kind != ast.View || x.namesTemporary(create.Name) {
		return create, nil
	}
	if _, err := x.bindDefinition(create); err != nil || !needsTemporary(x.binder.Catalog, x.binder.Needs) {
		return create, err
	}
	err := x.notice(sqlerr.Notice("view %q will be a temporary view", create.Name.Name))
	if err == nil && create.Name.Schema != "" {
		err = sqlerr.New(pgerrcode.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	}
	placed := *create
	placed.Name.Schema = ast.TemporarySchema
	return &placed, err
}

func needsTemporary(c *catalog.Catalog, needs []catalog.ID) bool {
	return slices.ContainsFunc(needs, func(id catalog.ID) bool { return c.ByID(id) != nil && c.ByID(id).IsTemporary() })
}

// checkLasting refuses a lasting object that uses a temporary one: other sessions could read through it.
func checkLasting(c *catalog.Catalog, changes []catalog.Change) error {
	for _, change := range changes {
		if o := change.New; o != nil && !o.IsTemporary() && needsTemporary(c, o.Needs) {
			return sqlerr.New(pgerrcode.FeatureNotSupported, "%ss must not use temporary tables or views", o.Noun())
		}
	}
	return nil
}

// atCommit notes what becomes of a new table at the end of each transaction.
func (x *execution) atCommit(o *catalog.Object, action ast.OnCommit) error {
	switch {
	case action != "" && !o.IsTemporary():
		return sqlerr.New(pgerrcode.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	case action == ast.DeleteRows && (o.Kind != ast.Table || !o.IsWritable()):
		return sqlerr.Unsupported("ON COMMIT DELETE ROWS on a stream, or with a connector,")
	case action == ast.DeleteRows, action == ast.DropTable:
		x.temporary.onCommit[o.ID] = action
	}
	return nil
}

// tidyTemporary carries out the ON COMMIT clauses, as the transaction's last statement.
func (s *Session) tidyTemporary(ctx context.Context, client Client) error {
	if len(s.temporary.onCommit) == 0 {
		return nil
	}
	x, err := s.begin(ctx, &Statement{tree: &ast.Transaction{}}, client)
	if err != nil {
		return err
	}
	defer x.release()
	for _, id := range slices.Sorted(maps.Keys(s.temporary.onCommit)) {
		switch o := x.binder.Catalog.ByID(id); {
		case err != nil:
		case o == nil && x.state.Catalog.ByID(id) == nil:
			delete(s.temporary.onCommit, id)
		case o == nil:
		case s.temporary.onCommit[id] == ast.DropTable:
			err = x.dropQuietly(o)
		case x.estimateRows(o) > 0:
			err = x.truncate(&ast.Truncate{Tables: []ast.Name{{Schema: o.Schema, Name: o.Name}}})
		}
	}
	return err
}

func (x *execution) dropTemporary() error {
	if x.temporary.schema == "" {
		return nil
	}
	return x.dropQuietly(x.binder.Catalog.Schema(x.temporary.schema))
}

// dropQuietly drops an object, unless it is nil, with all that depend on it.
func (x *execution) dropQuietly(o *catalog.Object) error {
	changes, err := cascade(x.binder.Catalog, o)
	if err != nil {
		return err
	}
	return x.alter(changes...)
}

func cascade(c *catalog.Catalog, objects ...*catalog.Object) ([]catalog.Change, error) {
	r := removal{has: map[catalog.ID]bool{}}
	for _, o := range objects {
		r.add(o)
	}
	r.addDependents(c)
	return r.changes()
}

// dropSchemas commits the end of some schemas, outside any transaction.
func dropSchemas(r *runtime.Runtime, schemas ...*catalog.Object) error {
	changes, err := cascade(r.State().Catalog, schemas...)
	if err != nil || len(changes) == 0 {
		return err
	}
	return r.Commit(&runtime.Commit{Changes: changes})
}

// DropOrphans drops the temporary objects that a crash has left. It comes before the first session.
func DropOrphans(r *runtime.Runtime) error {
	return dropSchemas(r, slices.DeleteFunc(r.State().Catalog.Objects(), func(o *catalog.Object) bool {
		return o.Kind != ast.Schema || !o.IsTemporary()
	})...)
}
