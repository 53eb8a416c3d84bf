package ddl

import (
	"fmt"
	"strings"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/vector"
)

func (w Writer) tableElements(o *catalog.Object) (elements []string) {
	for _, column := range o.Columns {
		elements = append(elements, w.column(column))
	}
	for _, index := range w.Catalog.Indexes(o.ID) {
		if w.MySQL {
			elements = append(elements, w.mysqlKey(o, index))
		} else if index.Index.Constraint {
			elements = append(elements, "CONSTRAINT "+w.quote(index.Name)+" "+w.Key(index))
		}
	}
	for _, check := range o.Checks {
		elements = append(elements, fmt.Sprintf("CONSTRAINT %s CHECK (%s)", w.quote(check.Name), Condition(o, check)))
	}
	if o.Watermark != nil {
		elements = append(elements, w.Watermark(o))
	}
	return elements
}

func (w Writer) column(c catalog.Column) string {
	text := w.quote(c.Name) + " " + w.typeName(c.Type)
	if c.Generated != "" {
		text += " GENERATED ALWAYS AS (" + AsWritten(c.Generated) + ") STORED"
	}
	if c.NotNull {
		text += " NOT NULL"
	}
	switch {
	case c.Default != "":
		text += " DEFAULT " + AsWritten(c.Default)
	case c.Identity != "" && w.MySQL:
		text += " AUTO_INCREMENT"
	case c.Identity != "":
		text += " GENERATED " + Generation(c.Identity) + " AS IDENTITY"
	}
	return text
}

// Generation says when an identity column numbers a row, in the standard's words.
func Generation(identity ast.Identity) string {
	if identity == ast.IdentityAlways {
		return "ALWAYS"
	}
	return "BY DEFAULT"
}

var mysqlTypes = map[vector.Kind]string{
	vector.Int4: "int", vector.Float4: "float", vector.Float8: "double", vector.Numeric: "decimal", vector.Varchar: "varchar",
	vector.Char: "char", vector.Bytea: "longblob", vector.Time: "time", vector.Timestamp: "datetime", vector.TimestampTZ: "timestamptz",
}

func (w Writer) typeName(t vector.Type) string {
	name, ok := mysqlTypes[t.Kind]
	switch {
	case !ok || !w.MySQL:
		return TypeName(t)
	case t.Kind == vector.Numeric && t.Modified:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case t.Modified:
		return fmt.Sprintf("%s(%d)", name, t.Precision)
	case t.Kind == vector.Varchar:
		return "text"
	}
	return name
}

// TypeName spells a type so that it is read back the same: "character" alone would mean character(1).
func TypeName(t vector.Type) string {
	if t.Kind.Element() == vector.Char && !t.Modified {
		return strings.Replace(t.String(), vector.Char.String(), vector.Char.Name(), 1)
	}
	return t.String()
}

// Key returns the constraint that an index stands for.
func (w Writer) Key(index *catalog.Object) string {
	if index.Index.Primary {
		return "PRIMARY KEY " + w.indexColumns(index)
	}
	return "UNIQUE " + w.indexColumns(index)
}

func (w Writer) mysqlKey(table, index *catalog.Object) string {
	if index.Index.Primary {
		return w.Key(index)
	}
	return unique(index) + "KEY " + w.quote(strings.TrimPrefix(index.Name, table.Name+"_")) + " " + w.indexColumns(index)
}

// Index returns the CREATE INDEX for one, whose relation is spelled as given.
func (w Writer) Index(index *catalog.Object, relation string) string {
	method := " USING btree "
	if w.MySQL {
		method = " "
	}
	return "CREATE " + unique(index) + "INDEX " + w.quote(index.Name) + " ON " + relation + method + w.indexColumns(index)
}

func unique(index *catalog.Object) string {
	if index.Index.Unique {
		return "UNIQUE "
	}
	return ""
}

func (w Writer) indexColumns(index *catalog.Object) string {
	var names []string
	for _, position := range index.Index.Columns {
		names = append(names, w.Catalog.ByID(index.Owner).Columns[position].Name)
	}
	return w.list(names)
}

// Watermark returns a stream's clause.
func (w Writer) Watermark(o *catalog.Object) string {
	text := fmt.Sprintf("WATERMARK FOR %[1]s AS %[1]s", w.quote(o.Columns[o.Watermark.Column].Name))
	switch delay := o.Watermark.Delay; {
	case w.MySQL:
		return fmt.Sprintf("%s - INTERVAL %d MICROSECOND", text, delay)
	case delay != 0:
		return fmt.Sprintf("%s - INTERVAL '%s'", text, length(delay))
	}
	return text
}
