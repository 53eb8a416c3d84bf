package aggregate

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
)

var (
	fractions = vector.Float8.Array()
	booleans  = []vector.Kind{vector.Bool}
	integers  = []vector.Kind{vector.Int2, vector.Int4, vector.Int8}
	ordered   = slices.Concat(integers, []vector.Kind{
		vector.Float4, vector.Float8, vector.Numeric, vector.Text,
		vector.Date, vector.Timestamp, vector.TimestampTZ, vector.Interval,
		vector.Time, vector.Bytea, vector.Char, AnyArray, vector.OID, vector.Record, vector.Inet,
	})
)

var functions = slices.Concat(
	define("count", "The number of rows, or of those where the argument is not NULL.",
		[]Function{{Result: vector.Int8, build: newCount, ignoresRepeats: true}},
		unary(vector.Int8, newCount, AnyKind)),
	define("sum", "The sum. That of floats is exact, and rounded once.",
		unary(vector.Int8, newIntSum(false), vector.Int2, vector.Int4),
		unary(vector.Numeric, newIntSum(false), vector.Int8),
		sameKind(newNumericSum(false), vector.Numeric),
		sameKind(newFloatSum(0, false), vector.Float4, vector.Float8),
		sameKind(newIntervalSum(false), vector.Interval)),
	define("avg", "The arithmetic mean.",
		unary(vector.Numeric, newIntSum(true), integers...),
		sameKind(newNumericSum(true), vector.Numeric),
		unary(vector.Float8, newFloatSum(0, true), vector.Float4, vector.Float8),
		sameKind(newIntervalSum(true), vector.Interval)),
	define("min", "The least value.", idempotent(newMin, ordered)),
	define("max", "The greatest value.", idempotent(newMax, ordered)),
	define("any_value", "One of the values that are not NULL: always the least.", idempotent(newMin, []vector.Kind{AnyKind})),
	define("first", "The value, which may be NULL, that comes first in the call's ORDER BY.", inOrder(AnyKind, newFirst, AnyKind)),
	define("last", "The value, which may be NULL, that comes last in the call's ORDER BY.", inOrder(AnyKind, newLast, AnyKind)),

	define("string_agg", "The values that are not NULL, with a delimiter before each but the first.",
		inOrder(vector.Text, collect(joinStrings), vector.Text, vector.Text),
		inOrder(vector.Bytea, collect(joinStrings), vector.Bytea, vector.Bytea)),
	define("array_agg", "An array of the values, NULLs too.", inOrder(AnyArray, collect(joinArray), AnyKind)),
	define("json_agg", "A JSON array of the values, NULLs too.", inOrder(vector.JSON, collect(joinJSON), AnyKind)),
	define("jsonb_agg", "As json_agg.", inOrder(vector.JSONB, collect(joinJSON), AnyKind)),
	define("json_object_agg", "A JSON object of the keys and values.", inOrder(vector.JSON, collect(joinJSON), AnyKind, AnyKind)),
	define("jsonb_object_agg", "As json_object_agg. The last value of a key wins.", inOrder(vector.JSONB, collect(joinJSON), AnyKind, AnyKind)),

	define("percentile_cont", "The value at a fraction of the way through the order, between two rows if need be.",
		percentiles(continuous, vector.Float8, vector.Float8.Array()), percentiles(continuous, vector.Interval, vector.Interval.Array())),
	define("percentile_disc", "The first value that is at least a fraction of the way through the order.", percentiles(discrete, AnyKind, AnyArray)),
	define("mode", "The most frequent value, and of those the first in order.",
		[]Function{{Args: []vector.Kind{AnyKind}, Result: AnyKind, OrderedSet: true, build: newMode}}),
	define("approx_percentile", "percentile_disc of the first argument at the second, to within 1%, by a DDSketch.",
		paired(vector.Float8, newApproxPercentile),
		[]Function{{Args: []vector.Kind{vector.Float8, fractions}, Result: fractions, build: newApproxPercentile}}),
	define("approx_count_distinct", "The number of distinct values, with a standard error of 0.8%, by a HyperLogLog.",
		[]Function{{Args: []vector.Kind{AnyKind}, Result: vector.Int8, build: newApproxDistinct, ignoresRepeats: true}}),

	define("bool_and", "Whether every value is true.", idempotent(newBitwise(inEveryRow), booleans)),
	define("every", "The same as bool_and.", idempotent(newBitwise(inEveryRow), booleans)),
	define("bool_or", "Whether any value is true.", idempotent(newBitwise(inAnyRow), booleans)),
	define("bit_and", "The bitwise AND.", idempotent(newBitwise(inEveryRow), integers)),
	define("bit_or", "The bitwise OR.", idempotent(newBitwise(inAnyRow), integers)),
	define("bit_xor", "The bitwise exclusive OR.", sameKind(newBitwise(inOddRows), integers...)),

	define("var_pop", "The variance of a population.", spreadForms(spread{})),
	define("var_samp", "The variance of a sample.", spreadForms(spread{sample: true})),
	define("variance", "The same as var_samp.", spreadForms(spread{sample: true})),
	define("stddev_pop", "The standard deviation of a population.", spreadForms(spread{root: true})),
	define("stddev_samp", "The standard deviation of a sample.", spreadForms(spread{sample: true, root: true})),
	define("stddev", "The same as stddev_samp.", spreadForms(spread{sample: true, root: true})),

	define("covar_pop", "The covariance of a population.", ofPairs(covariance(xy, spread{}))),
	define("covar_samp", "The covariance of a sample.", ofPairs(covariance(xy, spread{sample: true}))),
	define("corr", "The correlation coefficient.", ofPairs(correlation)),
	define("regr_count", "The number of pairs (y, x) with no NULL.", paired(vector.Int8, newCount)),
	define("regr_avgx", "The mean of x over the pairs (y, x).", paired(vector.Float8, newFloatSum(argX, true))),
	define("regr_avgy", "The mean of y over the pairs (y, x).", paired(vector.Float8, newFloatSum(argY, true))),
	define("regr_sxx", "The sum of the squared deviations of x.", ofPairs(sumOfDeviations(xx))),
	define("regr_syy", "The sum of the squared deviations of y.", ofPairs(sumOfDeviations(yy))),
	define("regr_sxy", "The sum of the products of the deviations of x and y.", ofPairs(sumOfDeviations(xy))),
	define("regr_slope", "The slope of the least-squares line through the pairs (y, x).", ofPairs(slope)),
	define("regr_intercept", "The y-intercept of the least-squares line.", ofPairs(intercept)),
	define("regr_r2", "The square of the correlation coefficient.", ofPairs(determination)),
)

func define(name, description string, forms ...[]Function) []Function {
	all := slices.Concat(forms...)
	for i := range all {
		all[i].Name, all[i].Description = name, description
	}
	return all
}

// unary returns a form of one argument for each of the kinds.
func unary(result vector.Kind, build builder, kinds ...vector.Kind) (forms []Function) {
	for _, kind := range kinds {
		forms = append(forms, Function{Args: []vector.Kind{kind}, Result: result, build: build})
	}
	return forms
}

// sameKind is unary, with a result of the argument's kind.
func sameKind(build builder, kinds ...vector.Kind) (forms []Function) {
	for _, kind := range kinds {
		forms = append(forms, unary(kind, build, kind)...)
	}
	return forms
}

// idempotent is sameKind, for an aggregate that a repeated value does not change.
func idempotent(build builder, kinds []vector.Kind) []Function {
	forms := sameKind(build, kinds...)
	for i := range forms {
		forms[i].ignoresRepeats = true
	}
	return forms
}

// inOrder returns a form that sees NULLs and the call's ORDER BY.
func inOrder(result vector.Kind, build builder, args ...vector.Kind) []Function {
	return []Function{{Args: args, Result: result, build: build, takesNulls: true}}
}

// percentiles returns the forms for one fraction and for an array of them.
func percentiles(q quantile, value, values vector.Kind) []Function {
	return []Function{
		{Args: []vector.Kind{vector.Float8, value}, Result: value, OrderedSet: true, build: newPercentile(q)},
		{Args: []vector.Kind{fractions, value}, Result: values, OrderedSet: true, build: newPercentile(q)},
	}
}

func spreadForms(measure spread) []Function {
	return slices.Concat(
		unary(vector.Numeric, newNumericSpread(measure), vector.Int2, vector.Int4, vector.Int8, vector.Numeric),
		unary(vector.Float8, newFloatStatistic(covariance(yy, measure)), vector.Float4, vector.Float8))
}

func paired(result vector.Kind, build builder) []Function {
	return []Function{{Args: []vector.Kind{vector.Float8, vector.Float8}, Result: result, build: build}}
}

func ofPairs(s statistic) []Function { return paired(vector.Float8, newFloatStatistic(s)) }
