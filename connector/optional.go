package connector

import (
	"github.com/streamsql/streamsql/connector/file"
	"github.com/streamsql/streamsql/connector/option"
)

// FieldsAreOptional reports whether a source's options say that its records are JSON, in which a missing field is NULL.
func FieldsAreOptional(options []option.Option) bool {
	given := map[string]string{}
	for _, o := range options {
		given[o.Name] = o.Value
	}
	if format := given["format"]; format != "" {
		return format == "json"
	}
	return given["connector"] == "kafka" || file.IsNamedJSON(given["path"])
}
