package bind

import (
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// ChangeRetention gives an object its change_retention, if the options have one, and returns the other options.
func (b *Binder) ChangeRetention(o *catalog.Object, options []ast.Option) (others []ast.Option, err error) {
	defer sqlerr.Recover(&err)
	for _, option := range options {
		switch {
		case option.Name != "change_retention":
			others = append(others, option)
		case o.Kind != ast.Table && o.Kind != ast.MaterializedView:
			return nil, errorAt(option.Pos, pgerrcode.InvalidParameterValue, "change_retention is an option of tables and materialized views")
		default:
			o.ChangeRetention = b.retentionLimits(option)
		}
	}
	return others, nil
}

// retentionLimits reads an age, a size, or both with a comma between them.
func (b *Binder) retentionLimits(option ast.Option) *catalog.ChangeRetention {
	keep := catalog.DefaultChangeRetention
	for limit := range strings.SplitSeq(option.Value, ",") {
		if limit = strings.TrimSpace(limit); !strings.HasSuffix(strings.ToUpper(limit), "B") {
			micros := b.length(&ast.Literal{At: option.At, Kind: ast.String, Text: limit}, option.Name, 0)
			keep.Age = time.Duration(min(micros, math.MaxInt64/1000)) * time.Microsecond
			continue
		}
		bytes, err := humanize.ParseBytes(limit)
		if err != nil || bytes > math.MaxInt64 {
			panic(errorAt(option.Pos, pgerrcode.InvalidParameterValue, "invalid size for change_retention: %q", limit).
				WithHint("Write an age, a size or both, such as '7 days, 10 GiB'."))
		}
		keep.Bytes = int64(bytes)
	}
	return &keep
}
