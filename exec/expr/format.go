package expr

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/streamsql/streamsql/exec/expr/builtin"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
	"github.com/streamsql/streamsql/vector/form"
)

// Format gives the expression much as SQL would, for EXPLAIN.
func (e *Expr) Format(columnName func(index int) string) string {
	text, _ := e.format(columnName)
	return text
}

// format also reports whether the text needs parentheses to be an operand.
func (e *Expr) format(columnName func(int) string) (text string, compound bool) {
	if e.Op == OpCast && e.Type.Modified && e.Args[0].Op == OpCast && e.Args[0].Type == e.Type.Kind.Type() {
		e = e.withArgs(e.Args[0].Args) // one cast as written is two nodes: the kind, then the modifier
	}
	args, operands := make([]string, len(e.Args)), make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i], compound = arg.format(columnName)
		if operands[i] = args[i]; compound {
			operands[i] = "(" + args[i] + ")"
		}
	}
	switch e.Op {
	case OpColumn:
		return columnName(e.Index), false
	case OpConstant:
		return formatConstant(e.Value), false
	case OpParam:
		return fmt.Sprintf("$%d", e.Index+1), false
	case OpCast:
		return operands[0] + "::" + e.Type.String(), false
	case OpAnd, OpOr:
		return strings.Join(operands, " "+strings.ToUpper(string(e.Op))+" "), true
	case OpCase:
		return formatCase(args), false
	case OpCoalesce:
		return "COALESCE(" + strings.Join(args, ", ") + ")", false
	}
	return formatCall(e.Name, args, operands)
}

func formatCall(name string, args, operands []string) (text string, compound bool) {
	isOperator := !strings.ContainsFunc(name, unicode.IsLetter)
	switch {
	case name == NameNot:
		return name + " " + operands[0], true
	case name == NameIsNull || name == NameIsTrue || name == NameIsFalse:
		return operands[0] + " " + name, true
	case name == NameIn:
		return operands[0] + " IN (" + strings.Join(args[1:], ", ") + ")", true
	case strings.HasSuffix(name, suffixAny) || strings.HasSuffix(name, suffixAll):
		return operands[0] + " " + name + " (" + args[1] + ")", true
	case name == builtin.Array:
		return "ARRAY[" + strings.Join(args, ", ") + "]", false
	case name == builtin.LookUp:
		return operands[0], false
	case name == builtin.Subscript:
		return operands[0] + "[" + args[1] + "]", false
	case name == builtin.Slice:
		return operands[0] + "[" + args[1] + ":" + strings.Join(args[2:], "") + "]", false
	case name == NameNotDistinct || isOperator && len(args) == 2:
		return operands[0] + " " + name + " " + operands[1], true
	case isOperator:
		return name + " " + operands[0], true
	}
	return name + "(" + strings.Join(args, ", ") + ")", false
}

func formatCase(args []string) string {
	var text strings.Builder
	for ; len(args) > 1; args = args[2:] {
		fmt.Fprintf(&text, " WHEN %s THEN %s", args[0], args[1])
	}
	return "CASE" + text.String() + " ELSE " + args[0] + " END"
}

func formatConstant(v *vector.Vector) string {
	if v.IsNull(0) {
		return "NULL"
	}
	text := form.Format(v, 0, datetime.UTC)
	switch k := v.Kind; {
	case k == vector.Bool:
		return fmt.Sprint(v.Words[0] != 0)
	case k.IsText():
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case (k.IsInteger() || k.IsFloat() || k == vector.Numeric) && !strings.ContainsAny(text, "IN"): // Infinity, NaN
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'::" + v.Kind.Name()
}
