package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/parser/mysql"
	"github.com/streamsql/streamsql/planner/bind"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

var createColumns = textColumns("Table", "Create Table")

func (x *execution) showCreate(show *ast.ShowCreate) error {
	o, err := x.binder.Catalog.Relation(show.Name)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("CREATE %s %s ", o.Kind, mysql.QuoteName(o.Name))
	if o.Query != "" {
		text += strings.TrimSpace(quotedNames(o.ColumnNames()) + withOptions(allOptions(o)) + " AS " + asWritten(o.Query) + " " + o.Emit)
	} else {
		text += "(\n  " + strings.Join(x.tableElements(o), ",\n  ") + "\n)" + withOptions(allOptions(o))
	}
	return x.sendText(createColumns, [][]string{{o.Name, text}})
}

func (x *execution) tableElements(o *catalog.Object) (elements []string) {
	for _, column := range o.Columns {
		elements = append(elements, columnElement(column))
	}
	for _, index := range x.binder.Catalog.Indexes(o.ID) {
		elements = append(elements, keyElement(o, index))
	}
	for _, check := range o.Checks {
		elements = append(elements, fmt.Sprintf("CONSTRAINT %s CHECK (%s)", mysql.QuoteName(check.Name), asWritten(check.Condition)))
	}
	if w := o.Watermark; w != nil {
		column := mysql.QuoteName(o.Columns[w.Column].Name)
		elements = append(elements, fmt.Sprintf("WATERMARK FOR %[1]s AS %[1]s - INTERVAL %d MICROSECOND", column, w.Delay))
	}
	return elements
}

func columnElement(c catalog.Column) string {
	text := mysql.QuoteName(c.Name) + " " + mysqlType(c.Type)
	if c.Generated != "" {
		text += " GENERATED ALWAYS AS (" + asWritten(c.Generated) + ") STORED"
	}
	if c.NotNull {
		text += " NOT NULL"
	}
	if c.Default != "" {
		text += " DEFAULT " + asWritten(c.Default)
	}
	if c.Identity != "" {
		text += " AUTO_INCREMENT"
	}
	return text
}

var mysqlTypes = map[vector.Kind]string{
	vector.Int4: "int", vector.Float4: "float", vector.Float8: "double", vector.Numeric: "decimal", vector.Varchar: "varchar",
	vector.Char: "char", vector.Bytea: "longblob", vector.Time: "time", vector.Timestamp: "datetime", vector.TimestampTZ: "timestamptz",
}

func mysqlType(t vector.Type) string {
	name, ok := mysqlTypes[t.Kind]
	switch {
	case !ok:
		return t.String()
	case t.Kind == vector.Numeric && t.Modified:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case t.Modified:
		return fmt.Sprintf("%s(%d)", name, t.Precision)
	case t.Kind == vector.Varchar:
		return "text"
	}
	return name
}

func keyElement(table, index *catalog.Object) string {
	var names []string
	for _, position := range index.Index.Columns {
		names = append(names, table.Columns[position].Name)
	}
	key := "KEY " + mysql.QuoteName(strings.TrimPrefix(index.Name, table.Name+"_"))
	if index.Index.Primary {
		key = "PRIMARY KEY"
	} else if index.Index.Unique {
		key = "UNIQUE " + key
	}
	return key + " " + quotedNames(names)
}

func quotedNames(names []string) string {
	for i, name := range names {
		names[i] = mysql.QuoteName(name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// allOptions returns a connector's options, then those of the object's own that are not at their defaults.
func allOptions(o *catalog.Object) []ast.Option {
	options := slices.Clone(o.Options)
	add := func(name, value string, isSet bool) {
		if isSet {
			options = append(options, ast.Option{Name: name, Value: value})
		}
	}
	length := func(micros int64) string { return datetime.Interval{Micros: micros}.String() }
	if w := o.Watermark; w != nil {
		add("max_clock_skew", length(w.MaxClockSkew), w.MaxClockSkew != bind.DefaultMaxClockSkew.Microseconds())
		add("idle_timeout", length(w.IdleTimeout), w.IdleTimeout != 0)
	}
	add("retention", length(o.Retention), o.Retention != 0)
	add("state_ttl", length(o.StateTTL), o.StateTTL != 0)
	add(bind.StartFrom, "now", o.FromNow)
	keep := o.KeepsChanges()
	add("change_retention", fmt.Sprintf("%s, %d B", length(keep.Age.Microseconds()), keep.Bytes), keep != catalog.DefaultChangeRetention)
	return options
}

func withOptions(options []ast.Option) string {
	if len(options) == 0 {
		return ""
	}
	items := make([]string, len(options))
	for i, option := range options {
		items[i] = option.Name + " = " + mysql.QuoteString(option.Value)
	}
	return " WITH (" + strings.Join(items, ", ") + ")"
}

func asWritten(stored string) string { return strings.TrimPrefix(stored, mysql.Mark) }
