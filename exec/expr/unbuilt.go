package expr

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/streamsql/streamsql/sqlerr"
)

// unbuilt names the functions and operators that PostgreSQL 18 lets SQL call, and of which we have no form.
// They are refused as unsupported, not as unknown.
//
//go:embed unbuilt.txt
var unbuilt string

// errUnbuilt returns nil unless PostgreSQL has a function or operator of this name, and we do not.
func errUnbuilt(name string) *sqlerr.Error {
	_, use, _ := strings.Cut(name, "_")
	switch isJSON := strings.HasPrefix(name, "json"); {
	case strings.HasPrefix(name, "jsonb_path_") || name == "@?" || name == "@@":
		return sqlerr.Unsupported("%s", name).WithHint("To reach into JSON, use ->, #>, @> or jsonb_array_elements.")
	case isJSON && slices.Contains([]string{"to_record", "to_recordset", "populate_record", "populate_recordset"}, use):
		return sqlerr.Unsupported("%s anywhere but by itself in FROM", name)
	case slices.Contains(strings.Fields(unbuilt), name):
		return sqlerr.Unsupported("%s", name)
	}
	return nil
}
