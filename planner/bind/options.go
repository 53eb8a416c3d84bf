package bind

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/parser/ast"
	"github.com/streamsql/streamsql/sqlerr"
)

// StartFrom is an option of sinks, and a setting for continuous queries.
const StartFrom = "start_from"

// QueryOptions applies the options of a CREATE ... AS, and leaves the object those of its connector.
// partialHistory says that it may replace a view which has read rows that are gone.
func (b *Binder) QueryOptions(o *catalog.Object, options []ast.Option) (partialHistory bool, err error) {
	defer sqlerr.Recover(&err)
	for _, option := range must(b.ChangeRetention(o, options)) {
		switch {
		case option.Name == "history" && (b.Continuous || o.Kind == ast.View):
			partialHistory = isSecond(option, "whole", "partial")
		case option.Name == "state_ttl" && b.Continuous:
			o.StateTTL = b.duration(option)
		case option.Name == "retention" && o.Kind == ast.MaterializedView:
			o.Retention = b.duration(option)
		case option.Name == StartFrom && o.Kind == ast.Sink:
			o.FromNow = isSecond(option, "earliest", "now")
		case o.Kind == ast.Sink:
			o.Options = append(o.Options, option)
		default:
			return false, sqlerr.Unsupported("the option %q", option.Name).At(option.Pos)
		}
	}
	return partialHistory, nil
}

// retention gives a stream its retention, if the options have one, and returns the other options.
func (b *Binder) retention(o *catalog.Object, options []ast.Option) (others []ast.Option) {
	for _, option := range options {
		switch {
		case option.Name != "retention":
			others = append(others, option)
		case o.Kind != ast.Stream:
			panic(errorAt(option.Pos, pgerrcode.InvalidParameterValue, "retention is an option of streams and materialized views"))
		default:
			o.Retention = b.duration(option)
		}
	}
	return others
}

// onError is the option that says what becomes of a malformed record.
const onError = "on_error"

// SetOptions applies those of an ALTER ... SET.
func SetOptions(o *catalog.Object, options []ast.Option) (err error) {
	defer sqlerr.Recover(&err)
	for _, option := range options {
		if !connectorOption(o, option) {
			return sqlerr.Unsupported("changing the option %q", option.Name).At(option.Pos)
		}
		if !o.IsConnected() {
			return errNeedsConnector(option)
		}
	}
	return nil
}

// connectorOption applies an option if it is one that every source has.
func connectorOption(o *catalog.Object, option ast.Option) bool {
	if option.Name == onError {
		o.SkipsErrors = isSecond(option, "stop", "skip")
	}
	return option.Name == onError
}

func errNeedsConnector(option ast.Option) error {
	return errorAt(option.Pos, pgerrcode.InvalidParameterValue, "%s needs a stream or table with a connector", option.Name)
}

func (b *Binder) duration(option ast.Option) int64 {
	return b.length(&ast.Literal{At: option.At, Kind: ast.String, Text: option.Value}, option.Name, 1)
}

// isSecond reports which of its two values an option has.
func isSecond(option ast.Option, first, second string) bool {
	if option.Value != first && option.Value != second {
		panic(errorAt(option.Pos, pgerrcode.InvalidParameterValue, "invalid value for %s: %q", option.Name, option.Value).
			WithHint("Available values: %s, %s.", first, second))
	}
	return option.Value == second
}
