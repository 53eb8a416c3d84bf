// Package sqllogictest runs test scripts against any server that speaks PostgreSQL's protocol.
//
// A script is records with a blank line between them, and # starts a comment:
//
//	statement ok
//	CREATE TABLE t (k text, v int)
//
//	statement error 42703
//	SELECT nothing FROM t
//
//	query TI rowsort
//	SELECT 'a b', 1
//	----
//	a b 1
//
// The letters after "query" count the columns. With rowsort the rows may come in any order, and with
// valuesort the values may. "statement error" with no SQLSTATE takes any error. "skipif ENGINE" and
// "onlyif ENGINE" apply to the record that follows, and "halt" ends the script.
//
// A file named *.slt has one row a line, in PostgreSQL's exact text forms, with NULL and (empty) for
// what would not show. Any other file is in the classic format of SQLite's corpus: one value a line,
// formatted by its letter (I, R or T), or "N values hashing to MD5"; and queries that share a label
// must agree. Either may be gzipped.
//
// Each folder beside this file is a suite, which "go test" runs.
package sqllogictest
