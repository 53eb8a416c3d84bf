package expr

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// subscriptJSONB returns document[index], which is one step of a path.
func (b *Builder) subscriptJSONB(document, index *Expr, pos sqlerr.Pos) (*Expr, error) {
	if k := index.Type.Kind; !CanCast(k, vector.Int4, Implicit) && !CanCast(k, vector.Text, Implicit) {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "subscript type %s is not supported", k).
			WithHint("jsonb subscript must be coercible to either integer or text.").At(index.Pos)
	}
	step, err := b.Cast(index, vector.Text.Type(), Assignment, index.Pos)
	if err != nil {
		return nil, err
	}
	return b.Call(builtin.JSONBPath, false, []*Expr{document, step}, pos)
}

// JSONColumn returns a field of a JSON object as the column of a function such as json_to_record.
func (b *Builder) JSONColumn(object *Expr, function, name string, t vector.Type) (*Expr, error) {
	read := vector.Text
	if t.Kind.Element() == vector.JSON || t.Kind.Element() == vector.JSONB {
		read = object.Type.Kind
	}
	if t.Kind.IsArray() {
		read = read.Array()
	}
	args := []*Expr{object, textOfKind(vector.Text, name), textOfKind(vector.Text, function)}
	value, err := b.Cast(&Expr{Op: OpCall, Type: read.Type(), Name: builtin.JSONColumn, Args: args, Pos: object.Pos}, t.Kind.Type(), Explicit, object.Pos)
	if err != nil {
		return nil, err
	}
	return b.Cast(value, t, Assignment, object.Pos)
}

// IsJSON returns e IS JSON, of a sort: "any", "object", "array" or "scalar".
func (b *Builder) IsJSON(e *Expr, sort string) (*Expr, error) {
	if k := e.Type.Kind; k != vector.Unknown && k != vector.JSON && k != vector.JSONB && builtin.CategoryOf(k) != builtin.Strings {
		return nil, sqlerr.New(pgerrcode.DatatypeMismatch, "cannot use type %s in IS JSON predicate", k).At(e.Pos)
	}
	text, err := b.Cast(e, vector.Text.Type(), Explicit, e.Pos)
	if err != nil {
		return nil, err
	}
	return predicate(builtin.IsJSON, text, textOfKind(vector.Text, sort)), nil
}
