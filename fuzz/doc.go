// Package fuzz has a target for each way in which bytes come from outside. Its tests run only the seeds. To search:
//
//	go test ./fuzz -run '^$' -fuzz FuzzParse -fuzztime 10m
//
// No input may cause a panic, a hang or an internal error. An input that did is kept under testdata/fuzz.
package fuzz
