package expr

import (
	"slices"
	"strings"

	"github.com/streamsql/streamsql/sqlerr"
)

// unbuilt are functions of PostgreSQL's that users may well reach for. They are refused as unsupported, not as unknown.
var unbuilt = strings.Fields(`
	current_time daterange int4range int8range numrange tsrange tstzrange
	phraseto_tsquery plainto_tsquery to_tsquery to_tsvector ts_rank websearch_to_tsquery
	currval lastval nextval setval hashtext jsonb_set_lax setseed timeofday unistr`)

// errUnbuilt returns nil unless PostgreSQL has a function or operator of this name, and we do not.
func errUnbuilt(name string) *sqlerr.Error {
	_, use, _ := strings.Cut(name, "_")
	switch isJSON := strings.HasPrefix(name, "json"); {
	case strings.HasPrefix(name, "jsonb_path_") || name == "@?" || name == "@@":
		return sqlerr.Unsupported("%s", name).WithHint("To reach into JSON, use ->, #>, @> or jsonb_array_elements.")
	case isJSON && slices.Contains([]string{"to_record", "to_recordset", "populate_record", "populate_recordset"}, use):
		return sqlerr.Unsupported("%s anywhere but by itself in FROM", name)
	case slices.Contains(unbuilt, name):
		return sqlerr.Unsupported("%s", name)
	}
	return nil
}
