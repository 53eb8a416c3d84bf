package streamsql

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// An Error has the fields of PostgreSQL's. Find it with [errors.AsType].
type Error struct {
	// Code is the SQLSTATE, such as "23505". It is 38000 if registered Go code has failed or panicked.
	Code    string
	Message string
	Detail  string
	Hint    string
	// Where says what was being done, such as the row of an Append.
	Where string
	// Position is a byte of the statement's text, counted from 1, or zero.
	Position int
	// These name what a constraint's error is about.
	Table, Column, Constraint string

	cause error
}

// ErrClosed is the error of whatever uses a DB or Session that is closed, or was running when it closed.
var ErrClosed error = &Error{Code: pgerrcode.ConnectionDoesNotExist, Message: "the database or session is closed"}

func (e *Error) Error() string {
	if e.Where != "" {
		return fmt.Sprintf("%s: %s (SQLSTATE %s)", e.Where, e.Message, e.Code)
	}
	return fmt.Sprintf("%s (SQLSTATE %s)", e.Message, e.Code)
}

// SQLState returns Code, as the errors of PostgreSQL's drivers do.
func (e *Error) SQLState() string { return e.Code }

// Unwrap returns the error of the context or the operating system that caused this one, if any did.
func (e *Error) Unwrap() error { return e.cause }

// public returns an error of the engine's as an *Error.
func public(err error) error {
	if _, isPublic := errors.AsType[*Error](err); err == nil || isPublic {
		return err
	}
	e := sqlerr.From(err)
	result := &Error{
		Code: e.Code, Message: err.Error(), Detail: e.Detail, Hint: e.Hint, Where: e.Where, Position: int(e.Pos),
		Table: e.Table, Column: e.Column, Constraint: e.Constraint,
	}
	if _, isOurs := errors.AsType[*sqlerr.Error](err); !isOurs {
		result.cause = err
	}
	return result
}

// publicIn is public for an error that may be the end of ctx, as the engine has worded that.
func publicIn(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil {
		return public(err)
	}
	cause := context.Cause(ctx)
	switch code := sqlerr.From(err).Code; {
	case code != pgerrcode.QueryCanceled && code != pgerrcode.InternalError && !errors.Is(err, cause):
		return public(err)
	case errors.Is(cause, ErrClosed):
		return ErrClosed
	}
	return &Error{Code: pgerrcode.QueryCanceled, Message: "canceling statement: " + cause.Error(), cause: errors.Join(ctx.Err(), cause)}
}
