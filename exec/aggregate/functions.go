package aggregate

import (
	"slices"

	"github.com/streamsql/streamsql/vector"
)

var (
	booleans = []vector.Kind{vector.Bool}
	integers = []vector.Kind{vector.Int2, vector.Int4, vector.Int8}
	ordered  = slices.Concat(integers, []vector.Kind{
		vector.Float4, vector.Float8, vector.Numeric, vector.Text,
		vector.Date, vector.Timestamp, vector.TimestampTZ, vector.Interval,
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

func spreadForms(measure spread) []Function {
	return slices.Concat(
		unary(vector.Numeric, newNumericSpread(measure), vector.Int2, vector.Int4, vector.Int8, vector.Numeric),
		unary(vector.Float8, newFloatStatistic(covariance(yy, measure)), vector.Float4, vector.Float8))
}

func paired(result vector.Kind, build builder) []Function {
	return []Function{{Args: []vector.Kind{vector.Float8, vector.Float8}, Result: result, build: build}}
}

func ofPairs(s statistic) []Function { return paired(vector.Float8, newFloatStatistic(s)) }
