package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// maxColumns is the most that a relation or a select list may have.
const maxColumns = 1600

// Relation binds the definition of a table or stream, all but its name and keys.
func (b *Binder) Relation(create *ast.CreateRelation) (o *catalog.Object, err error) {
	defer sqlerr.Recover(&err)
	o = &catalog.Object{Kind: create.Kind, Name: create.Name.Name, Zone: b.Zone.Name()}
	for _, def := range create.Columns {
		o.Columns = append(o.Columns, b.columnDefinition(def))
	}
	if err := CheckColumns(o); err != nil {
		return nil, err
	}
	b.constrain(o, create.Columns, create.Checks)
	o.Needs = b.Needs
	if create.Watermark != nil {
		o.Kind = ast.Stream
		o.Watermark = b.watermark(create.Watermark, o)
	}
	for _, option := range b.retention(o, must(b.ChangeRetention(o, create.Options))) {
		if !b.watermarkOption(o.Watermark, option) && !connectorOption(o, option) {
			o.Options = append(o.Options, option)
		}
	}
	if i := slices.IndexFunc(create.Options, func(o ast.Option) bool { return o.Name == onError }); i >= 0 && !o.IsConnected() {
		return nil, errNeedsConnector(create.Options[i])
	}
	if o.IsConnected() && (len(o.Checks) > 0 || len(Target{Object: o}.Numbered()) > 0) {
		return nil, sqlerr.Unsupported("a CHECK, serial or identity column with a connector")
	}
	return o, checkHidden(o)
}

// CheckColumns refuses a relation that has too many columns, or two of one name.
func CheckColumns(o *catalog.Object) error {
	if len(o.Columns) > maxColumns {
		return sqlerr.New(pgerrcode.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	names := o.ColumnNames()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return sqlerr.New(pgerrcode.DuplicateColumn, "column %q specified more than once", name)
		}
		if err := checkStorable(o.Kind, o.Columns[i].Column); err != nil {
			return err
		}
	}
	return checkHidden(o)
}

// checkStorable keeps out of tables and streams what cannot be read back in, or would keep a name that has changed.
func checkStorable(owner ast.ObjectKind, c vector.Column) error {
	switch k := c.Type.Kind.Element(); {
	case owner != ast.Table && owner != ast.Stream:
	case k == vector.Record || k == vector.Void || k == vector.OpaqueArray:
		return sqlerr.New(pgerrcode.InvalidTableDefinition, "column %q has pseudo-type %s", c.Name, c.Type)
	case k.IsReference():
		return sqlerr.Unsupported("a stored column of type %s", c.Type).WithHint("Store it as oid or text.")
	}
	return nil
}

func checkHidden(o *catalog.Object) error {
	if o.Watermark != nil && o.ColumnNamed(lateColumn) >= 0 {
		return sqlerr.New(pgerrcode.DuplicateColumn, "column name %q conflicts with a hidden column of every stream", lateColumn)
	}
	return nil
}

func (b *Binder) columnDefinition(def ast.ColumnDef) catalog.Column {
	column := catalog.Column{Column: vector.Column{Name: def.Name.Name, Type: typeNamed(def.Type)}, NotNull: def.NotNull}
	if column.Identity = def.Identity; def.Identity != "" && !column.Type.Kind.IsInteger() {
		panic(sqlerr.New(pgerrcode.InvalidParameterValue, "identity column type must be smallint, integer, or bigint"))
	}
	if def.Generated != nil {
		column.Generated = def.Generated.Text
	}
	if def.Type.LastField != "" {
		panic(sqlerr.Unsupported("a column of intervals with restricted fields").At(def.Type.Pos))
	}
	if def.Default != nil {
		column.Names = b.defining(func() { b.columnDefault(def.Default.Expr, column.Column) })
		column.Default = def.Default.Text
	}
	return column
}

func (b *Binder) watermark(def *ast.Watermark, o *catalog.Object) *catalog.Watermark {
	w := &catalog.Watermark{Column: columnOf(o, def.Column), MaxClockSkew: catalog.DefaultMaxClockSkew.Microseconds()}
	column := &o.Columns[w.Column]
	requireEventTime(column.Column, def.Column.Pos)
	column.NotNull, column.Role.Event = true, true
	base := def.Expr
	if minus, ok := base.(*ast.Call); ok && minus.Operator && minus.Name == "-" && len(minus.Args) == 2 {
		base, w.Delay = minus.Args[0], b.length(minus.Args[1], "a watermark's delay", 0)
	}
	if ref, ok := base.(*ast.ColumnRef); !ok || ref.Name != column.Name {
		panic(sqlerr.Unsupported("a watermark other than the event time less a constant interval").At(def.Expr.Position()).
			WithHint("Write WATERMARK FOR %[1]s AS %[1]s - INTERVAL '5 seconds'.", column.Name))
	}
	return w
}

// watermarkOption applies an option, and reports whether it is one of a watermark's.
func (b *Binder) watermarkOption(w *catalog.Watermark, option ast.Option) bool {
	literal := &ast.Literal{At: option.At, Kind: ast.String, Text: option.Value}
	switch {
	case option.Name != "max_clock_skew" && option.Name != "idle_timeout":
		return false
	case w == nil:
		panic(errorAt(option.Pos, pgerrcode.InvalidParameterValue, "%s needs a stream with a WATERMARK", option.Name))
	case option.Name == "idle_timeout":
		w.IdleTimeout = b.length(literal, option.Name, 1)
	default:
		w.MaxClockSkew = b.length(literal, option.Name, 0)
	}
	return true
}

func requireEventTime(column vector.Column, pos sqlerr.Pos) {
	if !column.Type.Kind.IsTimestamp() {
		panic(errorAt(pos, pgerrcode.DatatypeMismatch, "time column %q must be of type timestamp or timestamptz, not %s", column.Name, column.Type))
	}
}
