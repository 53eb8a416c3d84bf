// Package sqlerr is the one form in which errors and notices reach a user.
//
// Codes are PostgreSQL's SQLSTATEs, named by github.com/jackc/pgerrcode.
package sqlerr

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
)

// Pos is a place in a statement's text: a byte offset plus one. Zero is no place.
type Pos int

// An Error is a failure, or a notice, with the fields of PostgreSQL's ErrorResponse.
// It is immutable: the methods that add a field return a copy.
type Error struct {
	Code    string
	Message string
	Detail  string
	Hint    string
	Where   string // what was being done, such as the line of a COPY
	Pos     Pos
	Subject
	// Routine names a function of PostgreSQL's, where drivers tell an error by that.
	Routine string `json:",omitempty"`
}

// A Subject is what a constraint's error is about, for programs to read.
type Subject struct {
	Schema, Table, Column, Constraint string `json:",omitempty"`
}

// New returns an error with the given SQLSTATE.
func New(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Notice returns a message that reports no failure.
func Notice(format string, args ...any) *Error {
	return New(pgerrcode.SuccessfulCompletion, format, args...)
}

// IsWarning reports whether a notice is of the graver kind.
func (e *Error) IsWarning() bool {
	return pgerrcode.IsWarning(e.Code) || pgerrcode.IsInvalidTransactionState(e.Code)
}

// Unsupported refuses the named construct with 0A000.
func Unsupported(format string, args ...any) *Error {
	return New(pgerrcode.FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// From returns err as an Error. One without a SQLSTATE is a cancellation or an internal error.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) {
		return New(pgerrcode.QueryCanceled, "canceling statement due to user request")
	}
	return New(pgerrcode.InternalError, "%v", err)
}

func (e *Error) Error() string { return e.Message }

// At places the error, unless it already has a more exact place.
func (e *Error) At(pos Pos) *Error {
	placed := *e
	if placed.Pos == 0 {
		placed.Pos = pos
	}
	return &placed
}

// WithDetail adds facts about the cause.
func (e *Error) WithDetail(format string, args ...any) *Error {
	detailed := *e
	detailed.Detail = fmt.Sprintf(format, args...)
	return &detailed
}

// WithHint adds advice on what to do.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// WithWhere adds what was being done.
func (e *Error) WithWhere(format string, args ...any) *Error {
	located := *e
	located.Where = fmt.Sprintf(format, args...)
	return &located
}

// About adds the error's subject.
func (e *Error) About(subject Subject) *Error {
	told := *e
	told.Subject = subject
	return &told
}
