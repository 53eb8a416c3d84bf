package define

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (e *Editor) comment(comment *ast.Comment) error {
	o, err := Find(e.Binder.Catalog, comment.Kind, comment.Name, comment.Params)
	if err != nil {
		return err
	}
	kind := comment.Kind
	if comment.Column != "" || comment.Constraint != "" {
		kind = o.Kind
	}
	if err := cmp.Or(CheckTarget(o, kind, "COMMENT ON"), e.RequireOwner(o)); err != nil {
		return err
	}
	next := o.Draft()
	switch position := o.ColumnNamed(comment.Column); {
	case comment.Constraint != "":
		return e.commentOnConstraint(o, comment.Constraint, comment.Text)
	case comment.Column == "":
		next.Comment = comment.Text
	case position < 0:
		return sqlerr.New(pgerrcode.UndefinedColumn, "column %q of relation %q does not exist", comment.Column, o.Name)
	default:
		next.Columns[position].Comment = comment.Text
	}
	return e.Apply(catalog.Change{Old: o, New: next})
}

func (e *Editor) commentOnConstraint(o *catalog.Object, name, text string) error {
	if i := slices.IndexFunc(o.Checks, func(check catalog.Check) bool { return check.Name == name }); i >= 0 {
		next := o.Draft()
		next.Checks[i].Comment = text
		return e.Apply(catalog.Change{Old: o, New: next})
	}
	if key := e.Binder.Catalog.Named(o.Schema, name); key != nil && key.Owner == o.ID && key.Index.Constraint {
		next := key.Draft()
		next.Index = new(*key.Index)
		next.Index.Comment = text
		return e.Apply(catalog.Change{Old: key, New: next})
	}
	if slices.ContainsFunc(o.Columns, func(c catalog.Column) bool { return c.NotNull && o.NotNullName(c) == name }) {
		return sqlerr.Unsupported("a comment on a NOT NULL constraint")
	}
	return sqlerr.New(pgerrcode.UndefinedObject, "constraint %q for table %q does not exist", name, o.Name)
}
