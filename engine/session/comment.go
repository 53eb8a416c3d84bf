package session

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

func (x *execution) comment(comment *ast.Comment) error {
	o, err := x.findObject(comment.Kind, comment.Name, comment.Params)
	if err != nil {
		return err
	}
	kind := comment.Kind
	if comment.Column != "" || comment.Constraint != "" {
		kind = o.Kind
	}
	if err := cmp.Or(checkTarget(o, kind, "COMMENT ON"), x.requireOwner(o)); err != nil {
		return err
	}
	next := o.Draft()
	switch position := o.ColumnNamed(comment.Column); {
	case comment.Constraint != "":
		return x.commentOnConstraint(o, comment.Constraint, comment.Text)
	case comment.Column == "":
		next.Comment = comment.Text
	case position < 0:
		return sqlerr.New(pgerrcode.UndefinedColumn, "column %q of relation %q does not exist", comment.Column, o.Name)
	default:
		next.Columns[position].Comment = comment.Text
	}
	return x.alter(catalog.Change{Old: o, New: next})
}

func (x *execution) commentOnConstraint(o *catalog.Object, name, text string) error {
	if i := slices.IndexFunc(o.Checks, func(check catalog.Check) bool { return check.Name == name }); i >= 0 {
		next := o.Draft()
		next.Checks[i].Comment = text
		return x.alter(catalog.Change{Old: o, New: next})
	}
	if key := x.binder.Catalog.Named(o.Schema, name); key != nil && key.Owner == o.ID && key.Index.Constraint {
		next := key.Draft()
		next.Index = new(*key.Index)
		next.Index.Comment = text
		return x.alter(catalog.Change{Old: key, New: next})
	}
	if slices.ContainsFunc(o.Columns, func(c catalog.Column) bool { return c.NotNull && o.NotNullName(c) == name }) {
		return sqlerr.Unsupported("a comment on a NOT NULL constraint")
	}
	return sqlerr.New(pgerrcode.UndefinedObject, "constraint %q for table %q does not exist", name, o.Name)
}
