package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/engine/session"
	"github.com/streamsql/streamsql/sqlerr"
)

var (
	errClientLost = sqlerr.New(pgerrcode.ConnectionFailure, "connection to client lost")
	errSilent     = sqlerr.New(pgerrcode.ConnectionFailure, "nothing of the body has come for %v", patience)
)

// inHeaders is the Where of errMedia.
const inHeaders = "the request's headers"

// errMedia refuses the way in which a body is written.
func errMedia(format string, args ...any) *sqlerr.Error {
	return sqlerr.Unsupported(format, args...).WithWhere(inHeaders)
}

// A report is an error or notice as JSON.
type report struct {
	Code       string `json:"code"`
	Message    string `json:"message"`
	Detail     string `json:"detail,omitempty"`
	Hint       string `json:"hint,omitempty"`
	Where      string `json:"where,omitempty"`
	Position   int    `json:"position,omitempty"` // in characters, from 1
	Column     string `json:"column,omitempty"`
	Constraint string `json:"constraint,omitempty"`
}

func reportOf(e *sqlerr.Error, sql string) report {
	r := report{Code: e.Code, Message: e.Message, Detail: e.Detail, Hint: e.Hint, Where: e.Where, Column: e.Column, Constraint: e.Constraint}
	if offset := int(e.Pos) - 1; offset >= 0 && offset <= len(sql) && sql != "" {
		r.Position = utf8.RuneCountInString(sql[:offset]) + 1
	}
	return r
}

// statuses is by SQLSTATE, or else by its class. All else is the server's fault.
var statuses = map[string]int{
	"08": http.StatusBadGateway, pgerrcode.ProtocolViolation: http.StatusBadRequest,
	"0A": http.StatusBadRequest, "0L": http.StatusBadRequest, "21": http.StatusBadRequest, "22": http.StatusBadRequest,
	"23": http.StatusBadRequest, pgerrcode.UniqueViolation: http.StatusConflict,
	"25": http.StatusBadRequest, pgerrcode.ReadOnlySQLTransaction: http.StatusForbidden,
	"26": http.StatusBadRequest, "34": http.StatusBadRequest, "3B": http.StatusBadRequest,
	"28": http.StatusForbidden, pgerrcode.InvalidPassword: http.StatusUnauthorized,
	"2B": http.StatusConflict, "3F": http.StatusNotFound, "40": http.StatusConflict, "55": http.StatusConflict,
	"42": http.StatusBadRequest, pgerrcode.InsufficientPrivilege: http.StatusForbidden, pgerrcode.UndefinedTable: http.StatusNotFound,
	"53": http.StatusServiceUnavailable, "54": http.StatusRequestEntityTooLarge, "57": http.StatusServiceUnavailable,
}

func statusOf(e *sqlerr.Error) int {
	switch {
	case e.Where == inHeaders:
		return http.StatusUnsupportedMediaType
	case e.Message == errSilent.Message:
		return http.StatusRequestTimeout
	case e.Message == session.ErrKeyReused.Message:
		return http.StatusUnprocessableEntity
	}
	return cmp.Or(statuses[e.Code], statuses[e.Code[:2]], http.StatusInternalServerError)
}

// explain returns the cause of an error, which for a cancelled request is that of the cancellation.
func (x *exchange) explain(err error) *sqlerr.Error {
	if errors.Is(err, context.Canceled) && x.ctx.Err() != nil {
		err = context.Cause(x.ctx)
	}
	x.told = sqlerr.From(err)
	return x.told
}

// fail replies with an error or, if it is too late for that, breaks the transfer, so that no client takes a part for the whole.
func (x *exchange) fail(err error) {
	if x.started {
		panic(http.ErrAbortHandler)
	}
	cause := x.explain(err)
	if cause.Code == pgerrcode.InvalidPassword {
		x.writer.Header().Set("WWW-Authenticate", `Basic realm="streamsql", charset="UTF-8"`)
	}
	x.reply(statusOf(cause), map[string]report{"error": reportOf(cause, x.sql)})
}

// reply sends a whole one.
func (x *exchange) reply(status int, value any) {
	text := append(appendJSON(nil, value), '\n')
	x.writer.Header().Set("Content-Length", strconv.Itoa(len(text)))
	if status != http.StatusOK { // so net/http does not wait for the rest of the body
		x.closeAfterReply()
	}
	x.writer.WriteHeader(status)
	_ = x.send(text, patience) // there is nobody left to tell
}

// closeAfterReply leaves HTTP/2 alone, where the connection is other requests' too.
func (x *exchange) closeAfterReply() {
	if x.request.ProtoMajor == 1 {
		x.writer.Header().Set("Connection", "close")
	}
}

// appendJSON is for values that cannot fail to be written.
func appendJSON(dst []byte, value any) []byte {
	text, _ := json.Marshal(value)
	return append(dst, text...)
}
