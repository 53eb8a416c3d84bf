// Package differential compares streamsql with a real PostgreSQL 18. Its tests run only when they are given one:
//
//	DIFFERENTIAL_URL=postgres://postgres@127.0.0.1/postgres go test -v ./sqllogictest/differential
//
// The database must have the encoding UTF8 and the locale C. Only temporary tables are made in it.
//
//	DIFFERENTIAL_SEED     the first seed (1)
//	DIFFERENTIAL_QUERIES  how many random queries TestQueries makes (2000)
//	DIFFERENTIAL_CALLS    the most calls that TestFunctions makes of each overload and cast (30)
//
// TestQueries works in rounds, each with the next seed: it fills random tables, compares random queries, keeps
// them as materialized views, and then changes the tables and compares each view with PostgreSQL's SELECT.
// Odd seeds run on one worker and even ones on three. A difference is printed with its seed and its tables.
// TestAggregates does the same for every registered aggregate and window function, and TestFunctions calls every
// registered function, operator and cast on edge values.
//
// Rows, column names, types and SQLSTATEs must agree, and floats to within rounding error. known_test.go has all
// the exceptions, and each use of one is counted.
package differential
