package ddl

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/lexer"
	"github.com/streamsql/streamsql/parser/mysql"
	"github.com/streamsql/streamsql/sqlerr"
)

// AsWritten returns stored SQL without the mark of its dialect.
func AsWritten(stored string) string { return strings.TrimPrefix(stored, mysql.Mark) }

// Condition returns a check's.
func Condition(o *catalog.Object, check catalog.Check) string {
	names := o.ColumnNames()
	if o.Name == check.Table && slices.Equal(names[:len(check.Columns)], check.Columns) {
		return AsWritten(check.Condition)
	}
	return AsWritten(Renamed(check.Condition, check.Columns, names))
}

// Renamed returns a stored expression over one row, with each of the columns in from called as in to.
func Renamed(stored string, from, to []string) string {
	tree, _ := parser.ParseExpr(stored) // it has been parsed before
	names := map[sqlerr.Pos]string{}
	for _, ref := range find[*ast.ColumnRef](tree) {
		if i := slices.Index(from, ref.Name); i >= 0 {
			names[ref.Pos] = writerOf(stored).quote(to[i])
		}
	}
	return replaceNames(stored, names)
}

// Query returns that of a view or sink, with its EMIT clause, or the body of a function.
func (w Writer) Query(o *catalog.Object) string {
	text := o.Query
	if o.Emit != "" {
		text += " " + o.Emit
	}
	for written, binding := range o.Names {
		if w.isStale(written, binding) {
			text = w.refreshed(o, text)
			break
		}
	}
	return AsWritten(text)
}

// isStale reports whether a relation's name would now mean another, or other columns.
func (w Writer) isStale(written string, binding catalog.Binding) bool {
	schema, name, _ := strings.Cut(written, ".")
	now := w.Catalog.ByID(binding.ID)
	return now != nil && (w.Catalog.Named(schema, name) != now || !slices.Equal(now.ColumnNames(), binding.Columns))
}

// refreshed returns an object's SQL with each relation written so that it means what it did.
func (w Writer) refreshed(o *catalog.Object, text string) string {
	var tree any
	if o.Function != nil {
		tree, _ = parser.ParseExpr(text) // it has been parsed before
	} else {
		tree, _ = parser.Parse(text)
	}
	w.MySQL = writerOf(text).MySQL
	names := map[sqlerr.Pos]string{}
	for _, ref := range find[*ast.TableRef](tree) {
		written := ref.Name.Schema + "." + ref.Name.Name
		hides := func(cte ast.CTE) bool { return written == "."+cte.Name.Name }
		if binding := o.Names[written]; w.isStale(written, binding) && !slices.ContainsFunc(find[ast.CTE](tree), hides) {
			names[ref.Name.Pos] = w.fromItem(tree, ref, binding)
		}
	}
	for _, trigger := range find[*ast.Trigger](tree) {
		if signal := w.Catalog.ByID(o.Names[trigger.Signal.Schema+"."+trigger.Signal.Name].ID); signal != nil {
			names[trigger.Signal.Pos] = w.Name(signal)
		}
	}
	return replaceNames(text, names)
}

// fromItem returns what stands for the name in ref: a subquery, if the columns must be as they were.
func (w Writer) fromItem(tree any, ref *ast.TableRef, binding catalog.Binding) string {
	now := w.Catalog.ByID(binding.ID)
	item, columns := w.Name(now), now.ColumnNames()[:len(binding.Columns)]
	qualifies := func(column *ast.ColumnRef) bool { return column.Table == ref.Name.Name }
	stars := find[*ast.Star](tree)
	needsAlias := now.Name != ref.Name.Name && (len(stars) > 0 || slices.ContainsFunc(find[*ast.ColumnRef](tree), qualifies))
	if !slices.Equal(columns, binding.Columns) || len(stars) > 0 && len(columns) < len(now.Columns) {
		for i, name := range columns {
			if columns[i] = w.quote(name); name != binding.Columns[i] {
				columns[i] += " AS " + w.quote(binding.Columns[i])
			}
		}
		item, needsAlias = "(SELECT "+strings.Join(columns, ", ")+" FROM "+item+")", true
	}
	if needsAlias && ref.Alias.Name == "" {
		item += " " + w.quote(ref.Name.Name)
	}
	return item
}

func writerOf(stored string) Writer { return Writer{MySQL: strings.HasPrefix(stored, mysql.Mark)} }

// replaceNames puts other text in place of the names, with any qualifiers, that start at some positions.
func replaceNames(text string, names map[sqlerr.Pos]string) string {
	isMySQL := writerOf(text).MySQL
	for _, pos := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		if pos == 0 {
			break
		}
		scanner := lexer.NewScanner(text[pos-1:], pos)
		if isMySQL {
			scanner.Use(lexer.MySQL)
		}
		last := scanner.Next()
		for scanner.Next().Is(".") {
			last = scanner.Next()
		}
		text = text[:pos-1] + names[pos] + text[last.End()-1:]
	}
	return text
}

// find returns the nodes of one type in a syntax tree.
func find[T any](tree any) (found []T) {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
			return
		}
		if v.Type() == reflect.TypeFor[T]() {
			found = append(found, v.Interface().(T))
		}
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			walk(v.Elem())
		case reflect.Struct:
			for i := range v.NumField() {
				walk(v.Field(i))
			}
		case reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		}
	}
	walk(reflect.ValueOf(tree))
	return found
}
