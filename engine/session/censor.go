package session

import (
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/catalog"
	"github.com/streamsql/streamsql/connector/secret"
	"github.com/streamsql/streamsql/engine/permit"
	"github.com/streamsql/streamsql/engine/system"
	"github.com/streamsql/streamsql/sqlerr"
)

// censor takes the detail, which may quote a whole row, from an error that data caused,
// unless the session may read every relation behind the statement.
func (x *execution) censor(err error) error {
	if err == nil {
		return nil
	}
	cause := sqlerr.From(err)
	byData := pgerrcode.IsDataException(cause.Code) || pgerrcode.IsIntegrityConstraintViolation(cause.Code) || pgerrcode.IsCardinalityViolation(cause.Code)
	if !byData || !slices.ContainsFunc(x.guard.Uses, func(u permit.Use) bool { return !x.began.Rights.ReadsAllBehind(u.Object) }) {
		return err
	}
	return cause.WithDetail("")
}

// censoredNotice sends one that may tell of an error.
func (x *execution) censoredNotice(notice *sqlerr.Error) error {
	return x.Notice(sqlerr.From(x.censor(notice)))
}

// concealIn is deferred to keep the secrets of some SQL out of its error.
func concealIn(sql string, err *error) {
	if *err == nil {
		return
	}
	cause := sqlerr.From(*err)
	if concealed := secret.Conceal(cause, sql); concealed != cause {
		*err = concealed
	}
}

// censorFlush hides the error of a view or sink, which may be anyone's, from those who may not read everything.
func (x *execution) censorFlush(err error) error {
	if err == nil || sqlerr.From(err).Where == "" || x.began.Rights.Inherits(catalog.ReadAllDataID) {
		return err
	}
	return system.ErrOthers(err).WithHint("streamsql.views has the errors of those that you may read.")
}
