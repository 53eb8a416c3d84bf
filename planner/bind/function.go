package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// maxFunctionParams is PostgreSQL's limit.
const maxFunctionParams = 100

// Kinds returns those that some types name. A function's signature keeps no modifiers.
func Kinds(types []ast.TypeName) (kinds []vector.Kind, err error) {
	defer sqlerr.Recover(&err)
	for _, t := range types {
		kinds = append(kinds, typeNamed(t).Kind)
	}
	return kinds, nil
}

// Signature binds all of a function's definition but its schema and body.
func Signature(create *ast.CreateFunction) (o *catalog.Object, err error) {
	defer sqlerr.Recover(&err)
	if len(create.Params) > maxFunctionParams {
		return nil, sqlerr.New(pgerrcode.TooManyArguments, "functions cannot have more than %d arguments", maxFunctionParams)
	}
	f := &catalog.Function{Returns: typeNamed(create.Returns).Kind, Strict: create.Strict}
	for _, param := range create.Params {
		if param.Name != "" && slices.Contains(f.ParamNames, param.Name) {
			return nil, sqlerr.New(pgerrcode.InvalidFunctionDefinition, "parameter name %q used more than once", param.Name)
		}
		f.Params, f.ParamNames = append(f.Params, typeNamed(param.Type).Kind), append(f.ParamNames, param.Name)
	}
	return &catalog.Object{Kind: ast.Function, Name: create.Name.Name, Function: f}, nil
}

// Body checks the body of a function that is in the catalog, and returns the function with it.
func (b *Binder) Body(f catalog.Object, body ast.Stored) (_ *catalog.Object, err error) {
	defer sqlerr.Recover(&err)
	e := &expansion{object: &f, names: catalog.Names{}, defining: true}
	for _, kind := range f.Function.Params {
		e.args = append(e.args, expr.Null(kind.Type()))
	}
	b.enter(e, func() { b.newBlock(environment{}, source{}).result(body.Expr, f.Function) })
	f.Query, f.Names, f.Needs = body.Text, e.names, b.Needs
	return &f, nil
}

// result binds a function's body.
func (b *block) result(body ast.Expr, f *catalog.Function) *expr.Expr {
	value := b.within("function bodies", body)
	if !expr.CanCast(value.Type.Kind, f.Returns, expr.Assignment) {
		panic(sqlerr.New(pgerrcode.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", f.Returns).
			WithDetail("Actual return type is %s.", value.Type.Kind))
	}
	return must(b.Cast(value, f.Returns.Type(), expr.Explicit, value.Pos))
}

// argument returns what a name stands for if it is a parameter of the function that is being bound, or else nil.
func (b *Binder) argument(ref *ast.ColumnRef) *expr.Expr {
	if !b.inFunction() || ref.Table != "" && ref.Table != b.inside.object.Name {
		return nil
	}
	if i := slices.Index(b.inside.object.Function.ParamNames, ref.Name); i >= 0 {
		return b.inside.args[i]
	}
	return nil
}

func (b *Binder) inFunction() bool {
	return b.inside != nil && b.inside.object != nil && b.inside.object.Function != nil
}

// functionCall binds a call of a SQL function. It returns nil if the call is a built-in function's to take or refuse.
func (b *block) functionCall(call *ast.Call, args []*expr.Expr) *expr.Expr {
	f, places := b.chooseFunction(call, expr.KindsOf(args))
	if f == nil {
		return nil
	}
	if call.Over != nil {
		panic(errNotWindowFunction(call))
	}
	requirePlain(call)
	b.chose(call, f)
	placed := make([]*expr.Expr, len(args))
	for i, arg := range args {
		placed[places[i]] = arg
	}
	b.castAll(placed, f.Function.Params)
	return b.inlineCall(f, placed, call.Pos)
}

// chooseFunction returns the SQL function that fits a call best, if any, and the parameter that each argument is for.
func (b *Binder) chooseFunction(call *ast.Call, args []vector.Kind) (*catalog.Object, []int) {
	functions := b.overloads(call)
	if len(functions) == 0 && call.Schema == "" {
		return nil, nil
	}
	var candidates [][]vector.Kind
	if call.Schema == "" && call.ArgNames == nil {
		candidates = expr.Signatures(call.Name, len(args))
	}
	builtIn := len(candidates)
	var fitting []*catalog.Object
	for _, f := range functions {
		places, fits := placesOf(call, f.Function)
		params := make([]vector.Kind, len(places))
		for i, place := range places {
			params[i] = f.Function.Params[place]
		}
		hides := func(other []vector.Kind) bool { return slices.Equal(other, params) }
		if fits && !slices.ContainsFunc(candidates[:builtIn], hides) {
			fitting, candidates = append(fitting, f), append(candidates, params)
		}
	}
	if call.Schema != "" && b.Catalog.Schema(call.Schema) == nil {
		panic(errorAt(call.Pos, pgerrcode.InvalidSchemaName, "schema %q does not exist", call.Schema))
	}
	name := qualifiedName(call)
	best := mustAt(call.Pos, func() (int, error) { return expr.ChooseOverload(name, candidates, args) }) - builtIn
	if best < 0 {
		return nil, nil
	}
	places, _ := placesOf(call, fitting[best].Function)
	return fitting[best], places
}

// placesOf returns the parameter that each of a call's arguments is for, if each has one of its own.
func placesOf(call *ast.Call, f *catalog.Function) (places []int, fits bool) {
	if len(call.Args) != len(f.Params) {
		return nil, false
	}
	for place := range call.Args {
		if call.ArgNames != nil && call.ArgNames[place] != "" {
			place = slices.Index(f.ParamNames, call.ArgNames[place])
		}
		if place < 0 || slices.Contains(places, place) {
			return nil, false
		}
		places = append(places, place)
	}
	return places, true
}
