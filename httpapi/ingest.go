package httpapi

import (
	"cmp"
	"net/http"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/upload"
	"github.com/streamsql/streamsql/sqlerr"
)

const (
	maxBatchBytes = 4 << 30
	maxKeyBytes   = 255
)

var batchFormats = map[string]upload.Format{
	"text/csv": upload.CSV, "application/json": upload.JSON, "application/jsonl": upload.JSONLines, "application/x-ndjson": upload.JSONLines,
}

// ingested is the reply once the rows are durable.
type ingested struct {
	Rows     int      `json:"rows"`
	Replayed bool     `json:"replayed,omitempty"`
	Notices  []report `json:"notices,omitempty"`
	Error    *report  `json:"error,omitempty"`
}

func (x *exchange) ingest() error {
	name, options, nameErr := x.target()
	format, formatErr := byMediaType(x, batchFormats)
	key, keyErr := idempotencyKey(x.request)
	if err := cmp.Or(nameErr, formatErr, keyErr); err != nil {
		return err
	}
	body, err := x.body(maxBatchBytes)
	if err != nil {
		return err
	}
	batch, err := upload.New(format, body, options)
	if err != nil {
		return err
	}
	loaded, err := x.session.Load(x.ctx, name, batch, key, x)
	if !loaded.Committed {
		return adviseOnNull(err, format)
	}
	status, outcome := http.StatusOK, ingested{Rows: loaded.Rows, Replayed: loaded.Replayed, Notices: x.notices}
	if err != nil { // not a 5xx, which clients retry even if they have no key
		status, outcome.Error = http.StatusFailedDependency, new(reportOf(x.explain(err), ""))
	}
	x.reply(status, outcome)
	return nil
}

// adviseOnNull is for the sender who left a field out so that its column would take its default.
func adviseOnNull(err error, format upload.Format) error {
	if e := sqlerr.From(err); e.Code == pgerrcode.NotNullViolation && format != upload.CSV {
		return e.WithHint("A missing field is NULL. For a column to take its default, list the others in the URL, as in ?columns=a,b.")
	}
	return err
}

// idempotencyKey refuses an empty one, whose sender believes that it may retry.
func idempotencyKey(r *http.Request) (string, error) {
	switch keys := r.Header.Values("Idempotency-Key"); {
	case len(keys) == 0:
		return "", nil
	case len(keys) == 1 && keys[0] != "" && len(keys[0]) <= maxKeyBytes:
		return keys[0], nil
	}
	return "", sqlerr.New(pgerrcode.InvalidParameterValue, "there may be one Idempotency-Key, of 1 to %d bytes", maxKeyBytes)
}
