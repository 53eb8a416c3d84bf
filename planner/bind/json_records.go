package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// jsonRecordFunctions read the fields of JSON objects as columns. Each is given with what yields its objects.
var jsonRecordFunctions = map[string]string{
	"json_to_record": "json", "json_to_recordset": "json_array_elements",
	"jsonb_to_record": "jsonb", "jsonb_to_recordset": "jsonb_array_elements",
	"json_populate_record": "json", "json_populate_recordset": "json_array_elements",
	"jsonb_populate_record": "jsonb", "jsonb_populate_recordset": "jsonb_array_elements",
}

func (b *block) jsonRecords(item *ast.TableFunction) (outputs []output, ordinal *expr.Expr) {
	call := *item.Call
	var columns []vector.Column
	if strings.Contains(call.Name, "populate") && len(call.Args) == 2 {
		columns, call.Args = b.columnsLike(call.Args[0]), call.Args[1:]
	} else {
		columns = definedColumns(item)
	}
	call.Name = jsonRecordFunctions[call.Name]
	objects, ordinal := b.functionRows(item.Ordinality, &call)
	for _, c := range columns {
		outputs = append(outputs, output{c.Name, must(b.JSONColumn(objects[0].value, item.Call.Name, c.Name, c.Type))})
	}
	return outputs, ordinal
}

// definedColumns returns those of a function's column definition list.
func definedColumns(item *ast.TableFunction) (columns []vector.Column) {
	if item.Types == nil {
		panic(errorAt(item.Call.Pos, pgerrcode.SyntaxError, `a column definition list is required for functions returning "record"`))
	}
	for i, name := range item.Alias.Columns {
		if slices.Contains(item.Alias.Columns[:i], name) {
			panic(sqlerr.New(pgerrcode.DuplicateColumn, "column name %q specified more than once", name))
		}
		columns = append(columns, vector.Column{Name: name, Type: typeNamed(item.Types[i])})
	}
	return columns
}

// columnsLike returns those of the table in NULL::table.
func (b *Binder) columnsLike(e ast.Expr) (columns []vector.Column) {
	cast, ok := e.(*ast.Cast)
	if ok {
		literal, isLiteral := cast.Arg.(*ast.Literal)
		ok = isLiteral && literal.Kind == ast.Null && !cast.Type.Array
	}
	if !ok {
		panic(sqlerr.Unsupported("populating anything but NULL::table").At(e.Position()))
	}
	o, names := b.lookup(ast.Name{At: cast.Type.At, Schema: cast.Type.Schema, Name: cast.Type.Name})
	for i, name := range names {
		columns = append(columns, vector.Column{Name: name, Type: o.Columns[i].Type})
	}
	return columns
}
