package define

import (
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/runtime"
	"github.com/streamsql/streamsql/engine/setting"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// Temporary is what a session knows of its temporary objects. They are ordinary ones, in a schema that the end of
// the session drops, or else the next start.
type Temporary struct {
	// Schema is empty until the session first makes one.
	Schema string

	session  uint32
	used     func()
	onCommit map[catalog.ID]ast.OnCommit
}

// NewTemporary returns that of a session. used is called when Schema has been set.
func NewTemporary(session uint32, used func()) *Temporary {
	return &Temporary{session: session, used: used, onCommit: map[catalog.ID]ast.OnCommit{}}
}

// ActsAtCommit reports whether TidyTemporary has anything to look at.
func (t *Temporary) ActsAtCommit() bool { return len(t.onCommit) > 0 }

// Close drops the objects, outside any transaction.
func (t *Temporary) Close(r *runtime.Runtime) error {
	return dropSchemas(r, r.State().Catalog.Schema(t.Schema))
}

// namesTemporary reports whether a new object of some name would be temporary.
func (e *Editor) namesTemporary(name ast.Name) bool {
	if name.Schema != "" {
		return catalog.IsTemporary(name.Schema)
	}
	return slices.Index(setting.Names(e.Setting(setting.SearchPath)), ast.TemporarySchema) == 0
}

// temporarySchema returns the session's, which it creates if need be.
func (e *Editor) temporarySchema(name ast.Name) (string, error) {
	own := catalog.TemporarySchema(e.Temporary.session)
	if !slices.Contains([]string{"", ast.TemporarySchema, own}, name.Schema) {
		return "", sqlerr.New(pgerrcode.InvalidTableDefinition, "cannot create relations in temporary schemas of other sessions").At(name.Pos)
	}
	if e.RequireOnDatabase(catalog.Temporary) != nil {
		return "", permit.ErrDenied("permission denied to create temporary tables in database %q", e.Database()).At(name.Pos)
	}
	if e.Binder.Catalog.Schema(own) != nil {
		return own, nil
	}
	e.Temporary.Schema = own
	e.Temporary.used()
	return own, e.Create(&catalog.Object{Kind: ast.Schema, Name: own})
}

// placeView makes a view temporary if it reads something that is.
func (e *Editor) placeView(create *ast.CreateQuery) (*ast.CreateQuery, error) {
	if e.Temporary.Schema == "" || create.Kind != ast.View || e.namesTemporary(create.Name) {
		return create, nil
	}
	if _, err := e.bindDefinition(create); err != nil || !needsTemporary(e.Binder.Catalog, e.Binder.Needs) {
		return create, err
	}
	err := e.Notice(sqlerr.Notice("view %q will be a temporary view", create.Name.Name))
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
func (e *Editor) atCommit(o *catalog.Object, action ast.OnCommit) error {
	switch {
	case action != "" && !o.IsTemporary():
		return sqlerr.New(pgerrcode.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	case action == ast.DeleteRows && (o.Kind != ast.Table || !o.IsWritable()):
		return sqlerr.Unsupported("ON COMMIT DELETE ROWS on a stream, or with a connector,")
	case action == ast.DeleteRows, action == ast.DropTable:
		e.Temporary.onCommit[o.ID] = action
	}
	return nil
}

// TidyTemporary carries out the ON COMMIT clauses, as the transaction's last statement.
func (e *Editor) TidyTemporary() (err error) {
	actions := e.Temporary.onCommit
	for _, id := range slices.Sorted(maps.Keys(actions)) {
		switch o := e.Binder.Catalog.ByID(id); {
		case err != nil:
		case o == nil && e.State().Catalog.ByID(id) == nil:
			delete(actions, id)
		case o == nil:
		case actions[id] == ast.DropTable:
			err = e.dropQuietly(o)
		case e.Binder.Rows(o) > 0:
			err = e.truncate(&ast.Truncate{Tables: []ast.Name{{Schema: o.Schema, Name: o.Name}}})
		}
	}
	return err
}

// DropTemporary drops all of the session's temporary objects.
func (e *Editor) DropTemporary() error {
	if e.Temporary.Schema == "" {
		return nil
	}
	return e.dropQuietly(e.Binder.Catalog.Schema(e.Temporary.Schema))
}

// dropQuietly drops an object, unless it is nil, with all that depend on it.
func (e *Editor) dropQuietly(o *catalog.Object) error {
	changes, err := cascade(e.Binder.Catalog, o)
	if err != nil {
		return err
	}
	return e.Apply(changes...)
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
