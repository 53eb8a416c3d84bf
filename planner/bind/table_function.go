package bind

import (
	"cmp"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// tableFunction binds a function in FROM, applied to each row of input.
func (b *Binder) tableFunction(item *ast.TableFunction, env environment, input *logical.Node) source {
	alias := item.Alias
	alias.Name = cmp.Or(alias.Name, item.Call.Name)
	block := b.newBlock(env, source{node: input})
	block.clause = "functions in FROM"
	var outputs []output
	var ordinal *expr.Expr
	if jsonRecordFunctions[qualifiedName(item.Call)] != "" {
		outputs, ordinal = block.jsonRecords(item)
	} else if outputs, ordinal = block.functionRows(item.Call, item.Ordinality); item.Types != nil {
		panic(errorAt(item.Call.Pos, pgerrcode.SyntaxError, `a column definition list is only allowed for functions returning "record"`))
	}
	isScalar := len(outputs) == 1 && item.Types == nil
	if isScalar && outputs[0].value.Type.Kind == vector.Record {
		outputs, isScalar = fieldOutputs(outputs[0].value), false
	}
	if item.Ordinality {
		outputs = append(outputs, output{"ordinality", ordinal})
	}
	var s source
	for _, o := range outputs {
		s.fields = append(s.fields, field{name: cmp.Or(o.name, alias.Name), column: block.columns(o.value)[0]})
	}
	s.node = block.node
	s = aliased(s, alias)
	if isScalar && !item.Ordinality && s.fields[0].name != alias.Name { // its whole row is just the value
		s.fields = append(s.fields, field{table: alias.Name, name: alias.Name, column: s.fields[0].column, hidden: true})
	}
	return s
}

// functionRows returns the columns of a function's rows and, if asked, their numbers.
func (b *block) functionRows(call *ast.Call, numbered bool) (outputs []output, ordinal *expr.Expr) {
	if !isSetFunction(call) {
		return []output{{value: b.Read(b.columns(b.typed(b.expr(call)))[0])}}, expr.Word(vector.Int8, 1)
	}
	f := b.setFunction(call)
	expand := b.expand(f)
	for i, c := range expand.Values {
		outputs = append(outputs, output{f.names[i], b.readAt(c, call.Pos)})
	}
	if numbered {
		expand.Ordinal = b.NewColumn("ordinality", vector.Int8.Type())
		ordinal = b.Read(expand.Ordinal)
	}
	return outputs, ordinal
}

// jsonRecordFunctions read the fields of JSON objects as columns. Each is given with what yields its objects.
var jsonRecordFunctions = map[string]string{
	"json_to_record": "json", "json_to_recordset": "json_array_elements",
	"jsonb_to_record": "jsonb", "jsonb_to_recordset": "jsonb_array_elements",
}

func (b *block) jsonRecords(item *ast.TableFunction) (outputs []output, ordinal *expr.Expr) {
	call := *item.Call
	if item.Types == nil {
		panic(errorAt(call.Pos, pgerrcode.SyntaxError, `a column definition list is required for functions returning "record"`))
	}
	call.Name = jsonRecordFunctions[call.Name]
	objects, ordinal := b.functionRows(&call, item.Ordinality)
	for i, name := range item.Alias.Columns {
		if slices.Contains(item.Alias.Columns[:i], name) {
			panic(sqlerr.New(pgerrcode.DuplicateColumn, "column name %q specified more than once", name))
		}
		outputs = append(outputs, output{name, must(b.JSONColumn(objects[0].value, item.Call.Name, name, typeNamed(item.Types[i])))})
	}
	return outputs, ordinal
}
