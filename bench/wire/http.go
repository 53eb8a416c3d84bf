package wire

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/streamsql/streamsql/bench/result"
)

// Post loads a file of so many bids in one request with an idempotency key, into the stream and view that Bulk has.
func (t Target) Post(ctx context.Context, path, mediaType string, rows int) (figure result.Figure, err error) {
	if err := t.execute(ctx, t.createWindowed("bids", bidColumns, "date_time")...); err != nil {
		return figure, err
	}
	file, err := os.Open(path)
	if err != nil {
		return figure, err
	}
	defer file.Close()
	url := t.HTTP + "/v1/rows/bids"
	if mediaType == "text/csv" {
		url += "?header=false"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, file)
	if err != nil {
		return figure, err
	}
	info, err := file.Stat()
	if err != nil {
		return figure, err
	}
	request.ContentLength = info.Size() // as curl sends a file
	request.Header = http.Header{"Content-Type": {mediaType}, "Idempotency-Key": {"bids"}}

	began := time.Now()
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return figure, err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err == nil && string(text) != fmt.Sprintf("{\"rows\":%d}\n", rows) {
		err = fmt.Errorf("got %s for %d rows: %s", reply.Status, rows, text)
	}
	return result.Figure{Value: time.Since(began).Seconds(), Unit: result.Seconds}, err
}
