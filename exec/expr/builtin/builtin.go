// Package builtin defines the scalar functions, operators and casts.
//
// Each is one call of Define, beside its rule: that gives its overload, its kernel and its line in
// the manual. Stored views name a function by its name and argument kinds, so neither may change.
// Text has the collation "C": it orders by bytes, and only ASCII letters have a case.
package builtin

import (
	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/sqlerr"
)

// Functions returns every overload. It builds them anew.
func Functions() []*kernel.Function {
	var s kernel.Set
	for _, define := range []func(*kernel.Set){
		defineLogic, defineComparisons, defineMembership, defineJSON,
		defineIntegers, defineBits, defineFloats, defineTrigonometry, defineNumerics, defineBuckets, defineRandom,
		defineStrings, defineSubstrings, defineFormatting, defineNumberTemplates, defineLike, defineRegexps,
		defineTimeArithmetic, defineTimeFields, defineTimeConstructors, defineTimePatterns, defineTimesOfDay,
		defineChars, defineByteas, defineEncodings, defineUUIDs, defineArrays, defineArraySearches, defineArrayTexts,
		defineRecords, defineReferences, defineSeries, defineIdentifiers, defineSizes, defineUnicode, defineNetworks, defineJSONCheck,
	} {
		define(&s)
	}
	return s.Functions
}

var errDivisionByZero = sqlerr.New(pgerrcode.DivisionByZero, "division by zero")

func errParameter(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(pgerrcode.InvalidParameterValue, format, args...)
}

// defineKeyword adds a function that SQL spells with keywords, under a name that no call can have.
func defineKeyword(s *kernel.Set, name, signature string, traits kernel.Traits, k kernel.Kernel) {
	s.Define("_"+signature, "", traits|kernel.Internal, k).Functions[0].Name = name
}

// unlessNull returns value, and makes the row NULL if ok is false.
func unlessNull[T any](c *kernel.Call, value T, ok bool) T {
	if !ok {
		c.SetNull()
	}
	return value
}
