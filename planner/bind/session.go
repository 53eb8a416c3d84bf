package bind

import (
	"github.com/streamsql/streamsql/exec/expr"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/planner/logical"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
)

// A Session is what a statement can ask about its connection.
type Session interface {
	User() string
	SessionUser() string
	Database() string
	// CurrentSetting returns a parameter's value, or an error if it has none.
	CurrentSetting(name string) (string, error)
}

// sessionCall binds a function of the session as a constant. It returns nil for any other call.
func (b *block) sessionCall(call *ast.Call, args []*expr.Expr) *expr.Expr {
	var value func() *expr.Expr
	switch call.Name {
	case "session_user":
		value = func() *expr.Expr { return b.name(b.Session.SessionUser()) }
	case "current_user", "current_role", "user":
		value = func() *expr.Expr { return b.name(b.Session.User()) }
	case "current_database", "current_catalog":
		value = func() *expr.Expr { return b.name(b.Session.Database()) }
	case "current_schema":
		value = b.currentSchema
	case "current_setting":
		if logical.ColumnsIn(args...).IsEmpty() {
			value = func() *expr.Expr { return b.currentSetting(call, args) }
		}
	}
	if value == nil || len(args) > 0 && call.Name != "current_setting" {
		return nil
	}
	if b.Continuous {
		panic(sqlerr.Unsupported("%s in a materialized view or continuous query", call.Name).At(call.Pos).
			WithDetail("Its value belongs to one session at one moment."))
	}
	b.requireOneExecution()
	requirePlain(call)
	return placedAt(value(), call.Pos)
}

func (b *Binder) text(value string) *expr.Expr { return b.typed(expr.String(value, 0)) }

func (b *Binder) name(value string) *expr.Expr {
	return must(b.Cast(expr.String(value, 0), vector.Name.Type(), expr.Implicit, 0))
}

func (b *Binder) currentSchema() *expr.Expr {
	if schema := b.Catalog.CurrentSchema(); schema != nil {
		return b.name(schema.Name)
	}
	return expr.Null(vector.Name.Type())
}

func (b *Binder) currentSetting(call *ast.Call, args []*expr.Expr) *expr.Expr {
	forms := [][]vector.Kind{{vector.Text}, {vector.Text, vector.Bool}}
	b.castAll(args, forms[mustAt(call.Pos, func() (int, error) { return expr.ChooseOverload(call.Name, forms, expr.KindsOf(args)) })])
	null := expr.Null(vector.Text.Type())
	var values []*vector.Vector
	for _, arg := range args {
		value := b.valueOf(arg, call.Name)
		if value == nil || value.IsNull(0) {
			return null
		}
		values = append(values, value)
	}
	setting, err := b.Session.CurrentSetting(string(values[0].Bytes(0)))
	if err != nil && len(values) == 2 && values[1].Words[0] != 0 {
		return null
	}
	return b.text(must(setting, err))
}
