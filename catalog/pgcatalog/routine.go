package pgcatalog

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/exec/aggregate"
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/exec/ranking"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

// A routine is a function, aggregate or window function. A built-in one has an object that is in no catalog.
type routine struct {
	*catalog.Object
	kind, volatility     string // prokind and provolatile
	returnsSet, variadic bool
}

// firstRoutine is the OID of the first built-in one. The others follow in the order in which they are listed.
const firstRoutine = 5000

const subscriptHandler = "array_subscript_handler"

type routineList struct {
	all    []*routine
	byName map[string][]*catalog.Object
}

var builtInRoutines = sync.OnceValue(func() *routineList {
	l := &routineList{byName: map[string][]*catalog.Object{}}
	l.addSupport()
	for _, f := range aggregate.Functions() {
		l.add(f.Name, f.Description, f.Args, f.Result).kind = "a"
	}
	for _, f := range ranking.Functions() {
		settle := func(k vector.Kind) vector.Kind { return either(k == ranking.AnyKind, kernel.Same, k) }
		var params []vector.Kind
		for _, k := range f.Args {
			params = append(params, settle(k))
		}
		for n := len(params) - f.Optional; n <= len(params); n++ {
			l.add(f.Name, f.Description, params[:n], settle(f.Result)).kind = "w"
		}
	}
	for f := range expr.Functions() {
		if !isOperator(f) {
			l.addScalar(f)
		}
	}
	return l
})

func isOperator(f *kernel.Function) bool { return !strings.ContainsFunc(f.Name, unicode.IsLetter) }

func (l *routineList) add(name, doc string, params []vector.Kind, result vector.Kind) *routine {
	o := &catalog.Object{
		ID: firstRoutine + catalog.ID(len(l.all)), Kind: ast.Function, Schema: catalog.PostgresSchema, Name: name, Comment: doc,
		Function: &catalog.Function{Params: params, Returns: result},
	}
	p := &routine{Object: o, kind: "f", volatility: "i"}
	l.all, l.byName[name] = append(l.all, p), append(l.byName[name], o)
	return p
}

// addSupport adds the functions that pg_type names. SQL cannot call them.
func (l *routineList) addSupport() {
	l.add(subscriptHandler, "", nil, vector.Void)
	for _, k := range allKinds() {
		value := either(k.IsArray(), kernel.AnyArray, k)
		signatures := [][]vector.Kind{{vector.Text, value}, {value, vector.Text}, {vector.Bytea, value}, {value, vector.Bytea}}
		for i, suffix := range ioSuffixes {
			if name := ioName(k, suffix); l.byName[name] == nil {
				l.add(name, "", signatures[i][:1], signatures[i][1])
			}
		}
	}
}

// addScalar adds a routine for each number of arguments that a function takes.
func (l *routineList) addScalar(f *kernel.Function) {
	result := f.Result
	switch {
	case f.Columns != nil:
		result = vector.Record
	case f.Is(kernel.ReturnsSet):
		result = either(result == kernel.AnyArray, kernel.Same, result.Element())
	}
	for n := len(f.Params) - f.Optional; n <= len(f.Params); n++ {
		p := l.add(f.Name, f.Doc, f.Params[:n], result)
		p.returnsSet, p.variadic, p.Function.Strict = f.Is(kernel.ReturnsSet), f.Variadic && n == len(f.Params), !f.Is(kernel.SeesNulls)
		p.volatility = either(f.Is(kernel.Volatile), "v", either(f.Is(kernel.ReadsCatalog), "s", "i"))
		p.Function.ParamNames = f.ParamNames[:min(n, len(f.ParamNames))]
	}
}

func routineReference(name string) vector.Reference {
	return vector.Reference{OID: builtInRoutines().byName[name][0].OID(), Name: []byte(name)}
}

// sqlRoutine claims nothing of a function's volatility, which is that of its body wherever it is inlined.
func sqlRoutine(o *catalog.Object) *routine { return &routine{Object: o, kind: "f", volatility: "v"} }

func (s *Scope) routines() []*routine {
	all := slices.Clone(builtInRoutines().all)
	for _, o := range s.objects(ast.Function) {
		all = append(all, sqlRoutine(o))
	}
	return all
}

// routine returns one, or nil.
func (s *Scope) routine(oid uint32) *routine {
	if o := s.ByOID(oid); o != nil && o.Function != nil {
		return sqlRoutine(o)
	}
	if all := builtInRoutines().all; oid >= firstRoutine && int(oid-firstRoutine) < len(all) {
		return all[oid-firstRoutine]
	}
	return nil
}

func (s *Scope) routinesNamed(name ast.Name) []*catalog.Object {
	found := s.Functions(name.Schema, name.Name)
	if name.Schema == "" || name.Schema == catalog.PostgresSchema {
		return slices.Concat(builtInRoutines().byName[name.Name], found)
	}
	return found
}

func (p *routine) arguments() string {
	params := spellings(p.Function.Params)
	for i, name := range p.Function.ParamNames {
		if name != "" {
			params[i] = parser.QuoteIdent(name) + " " + params[i]
		}
	}
	if p.variadic {
		params[len(params)-1] = "VARIADIC " + params[len(params)-1]
	}
	return strings.Join(params, ", ")
}

func (p *routine) result() string {
	return either(p.returnsSet, "SETOF ", "") + typeOf(p.Function.Returns).spelling
}

func (s *Scope) body(p *routine) string {
	if p.IsBuiltIn() {
		return ""
	}
	return "RETURN " + s.writer().Query(p.Object)
}

func init() {
	define(pgProc, "pg_catalog.pg_proc", `oid oid, proname name, pronamespace oid, proowner oid, prolang oid, procost float4,
		prorows float4, provariadic oid, prosupport regproc =-, prokind char, prosecdef bool =f, proleakproof bool =f, proisstrict bool,
		proretset bool, provolatile char, proparallel char =s, pronargs int2, pronargdefaults int2 =0, prorettype oid, proargtypes oidvector,
		proallargtypes _oid =null, proargmodes _char =null, proargnames _text, proargdefaults pg_node_tree =null, protrftypes _oid =null,
		prosrc text, probin text =null, prosqlbody pg_node_tree, proconfig _text =null, proacl _aclitem`, listRoutines)
	define(2617, "pg_catalog.pg_operator", `oid oid, oprname name, oprnamespace oid =11, oprowner oid =10, oprkind char, oprcanmerge bool =f,
		oprcanhash bool, oprleft oid, oprright oid, oprresult oid, oprcom oid =0, oprnegate oid =0, oprcode regproc =-, oprrest regproc =-,
		oprjoin regproc =-`, listOperators)
	define(2600, "pg_catalog.pg_aggregate", `aggfnoid regproc, aggkind char, aggnumdirectargs int2, aggtransfn regproc =-,
		aggfinalfn regproc =-, aggcombinefn regproc =-, aggserialfn regproc =-, aggdeserialfn regproc =-, aggmtransfn regproc =-,
		aggminvtransfn regproc =-, aggmfinalfn regproc =-, aggfinalextra bool =f, aggmfinalextra bool =f, aggfinalmodify char =r,
		aggmfinalmodify char =r, aggsortop oid =0, aggtranstype oid =0, aggtransspace int4 =0, aggmtranstype oid =0, aggmtransspace int4 =0,
		agginitval text =null, aggminitval text =null`, func(s *Scope, r *Rows) {
		for _, p := range builtInRoutines().all {
			if ordered := aggregate.IsOrderedSet(p.Name); p.kind == "a" {
				r.Add(vector.Reference{OID: p.OID(), Name: []byte(s.routineName(p, false))}, either(ordered, "o", "n"), either(ordered, len(p.Function.Params)-1, 0))
			}
		}
	})
}

func listRoutines(s *Scope, r *Rows) {
	for _, p := range s.routines() {
		f, types, variadic := p.Function, []uint32{}, uint32(0)
		for _, k := range f.Params {
			types = append(types, typeOf(k).oid)
		}
		if p.variadic {
			variadic = types[len(types)-1]
		}
		named := slices.ContainsFunc(f.ParamNames, func(name string) bool { return name != "" })
		r.Add(p.OID(), p.Name, s.namespace(p.Object), s.OwnerOf(p.Object), either(p.IsBuiltIn(), internalLanguage, sqlLanguage),
			either(p.IsBuiltIn(), 1, 100), either(p.returnsSet, 1000, 0), variadic, p.kind, f.Strict, p.returnsSet, p.volatility, len(types),
			typeOf(f.Returns).oid, types, either(named, f.ParamNames, nil), either(p.IsBuiltIn(), p.Name, s.body(p)), OrNull(s.body(p)), s.acl(p.Object))
	}
}

func listOperators(_ *Scope, r *Rows) {
	oid := 0
	for f := range expr.Functions() {
		if infix := len(f.Params) == 2; isOperator(f) {
			oid++
			r.Add(oid, f.Name, either(infix, "b", "l"), f.Name == "=", either(infix, typeOf(f.Params[0]).oid, 0), typeOf(f.Params[len(f.Params)-1]).oid, typeOf(f.Result).oid)
		}
	}
}
