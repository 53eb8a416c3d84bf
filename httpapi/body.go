package httpapi

import (
	"context"
	"errors"
	"io"
	"maps"
	"mime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgerrcode"
	"github.com/klauspost/compress/gzip"

	"github.com/streamsql/streamsql/sqlerr"
)

// byMediaType returns what a request's Content-Type means. None that a form can send may mean anything.
func byMediaType[T any](x *exchange, meanings map[string]T) (T, error) {
	mediaType, parameters, _ := mime.ParseMediaType(x.request.Header.Get("Content-Type"))
	meaning, known := meanings[mediaType]
	if !known {
		return meaning, errMedia("Content-Type %q", mediaType).WithHint("Send one of %s.", strings.Join(slices.Sorted(maps.Keys(meanings)), ", "))
	}
	if charset := strings.ToLower(parameters["charset"]); !slices.Contains([]string{"", "utf-8", "utf8", "us-ascii"}, charset) {
		return meaning, errMedia("charset %q", charset).WithHint("Send UTF-8.")
	}
	return meaning, nil
}

// A body is a request's, decompressed and bounded. Its errors have SQLSTATEs, and it repeats the first.
type body struct {
	reader      io.Reader
	read, limit int64
	err         error
}

func (x *exchange) body(limit int64) (*body, error) {
	b := &body{reader: timedBody{x}, limit: limit}
	if x.request.ContentLength > limit {
		return nil, b.errTooLarge()
	}
	switch encoding := strings.ToLower(x.request.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		var err error
		if b.reader, err = gzip.NewReader(b.reader); err != nil {
			return nil, errUnreadable(err)
		}
	default:
		return nil, errMedia("Content-Encoding %q", encoding).WithHint("Send gzip, or none.")
	}
	return b, nil
}

func (b *body) Read(p []byte) (n int, _ error) {
	if b.err != nil {
		return 0, b.err
	}
	n, b.err = b.reader.Read(p)
	if b.read += int64(n); b.read > b.limit {
		b.err = b.errTooLarge()
	} else if b.err != nil && !errors.Is(b.err, io.EOF) {
		b.err = errUnreadable(b.err)
	}
	return n, b.err
}

func (b *body) errTooLarge() error {
	return sqlerr.New(pgerrcode.ProgramLimitExceeded, "the body is larger than the limit of %s", humanize.IBytes(uint64(b.limit)))
}

func errUnreadable(cause error) error {
	if known, ok := errors.AsType[*sqlerr.Error](cause); ok {
		return known
	}
	return sqlerr.New(pgerrcode.ProtocolViolation, "could not read the body: %v", cause)
}

// A timedBody gives each read a deadline, so a long upload goes on and a silent one ends.
type timedBody struct{ *exchange }

func (b timedBody) Read(p []byte) (n int, err error) {
	deadline := time.Now().Add(patience)
	_ = b.control.SetReadDeadline(deadline) // the read meets any error too
	if b.ctx.Err() == nil {
		n, err = b.request.Body.Read(p)
	}
	switch {
	case errors.Is(err, io.EOF):
		_ = b.control.SetReadDeadline(time.Time{}) // net/http reads on, to see whether the client leaves
	case err != nil && time.Now().After(deadline):
		err = errSilent
	case b.ctx.Err() != nil:
		err = sqlerr.From(context.Cause(b.ctx))
	}
	return n, err
}
