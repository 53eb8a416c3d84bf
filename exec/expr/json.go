package expr

import (
	"slices"
	"strings"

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

// isUnbuiltJSON reports whether PostgreSQL has a JSON function or operator of this name, and we do not.
func isUnbuiltJSON(name string) bool {
	withRecords := []string{"_to_record", "_to_recordset", "_populate_record", "_populate_recordset"}
	return strings.HasPrefix(name, "jsonb_path_") ||
		slices.Contains([]string{"@?", "@@", "row_to_json", "jsonb_set_lax"}, name) ||
		slices.ContainsFunc(withRecords, func(suffix string) bool { return name == "json"+suffix || name == "jsonb"+suffix })
}
