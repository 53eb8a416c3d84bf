package bind

import (
	"cmp"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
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
	readsRecords := jsonRecordFunctions[qualifiedName(item.Call)] != "" && item.Others == nil
	if readsRecords {
		outputs, ordinal = block.jsonRecords(item)
	} else if outputs, ordinal = block.functionRows(item.Ordinality, append([]*ast.Call{item.Call}, item.Others...)...); item.Types != nil {
		panic(errorAt(item.Call.Pos, pgerrcode.SyntaxError, `a column definition list is only allowed for functions returning "record"`))
	}
	isScalar := len(outputs) == 1 && !readsRecords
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

// functionRows returns the columns of some functions' rows, side by side, and if asked their numbers.
func (b *block) functionRows(numbered bool, calls ...*ast.Call) (outputs []output, ordinal *expr.Expr) {
	call := calls[0]
	if len(calls) == 1 && !isSetFunction(call) {
		return []output{{value: b.Read(b.columns(b.typed(b.expr(call)))[0])}}, expr.Word(vector.Int8, 1)
	}
	functions := make([]*setFunction, len(calls))
	for i, call := range calls {
		if isSetFunction(call) {
			functions[i] = b.setFunction(call)
		} else {
			functions[i] = &setFunction{args: []*expr.Expr{must(b.Array([]*expr.Expr{b.expr(call)}, call.Pos))}, names: []string{""}}
		}
		if len(calls) > 1 {
			functions[i].names[0] = cmp.Or(functions[i].names[0], call.Name)
		}
	}
	f := sideBySide(functions)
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
