package file

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/connector/infer"
	"github.com/streamsql/streamsql/connector/option"
	"github.com/streamsql/streamsql/connector/parquet"
	"github.com/streamsql/streamsql/connector/record"
	"github.com/streamsql/streamsql/connector/spec"
	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// Columns are inferred from the first sampleSize bytes of text, in at most sampleFiles files.
const (
	sampleSize  = 1 << 20
	sampleFiles = 32
	// sampleWait is how long standard input is given to fill the sample, once it has a record.
	sampleWait = 200 * time.Millisecond
)

// Infer returns the columns of the files at a path, and the options with which a source reads them.
func (a Access) Infer(ctx context.Context, path string) (infer.Result, error) {
	located := option.Option{Name: "path", Value: path}
	s, err := a.newSource(spec.Spec{Options: []option.Option{located}, Zone: datetime.UTC})
	if err != nil {
		return infer.Result{}, err
	}
	var guess infer.Guess
	if p, ok := s.origin.(*piped); ok {
		err = p.sample(ctx, &guess)
	} else {
		err = s.sampleFiles(&guess)
	}
	result := guess.Result()
	if s.format == asText {
		result = infer.Result{Columns: []vector.Column{{Name: "line", Type: vector.Text.Type()}}, Options: []option.Option{{Name: "format", Value: string(asText)}}}
	}
	if result.Options = append(result.Options, located); err == nil && len(result.Columns) == 0 {
		err = sqlerr.New(pgerrcode.InvalidTableDefinition, `"%s" has no record from which to take columns`, path).
			WithHint("It is empty or malformed. To see why, declare it with CREATE TABLE ... WITH (connector = 'file').")
	}
	return result, err
}

func (s *source) sampleFiles(guess *infer.Guess) error {
	files, err := s.access.list(s.path)
	if err == nil && len(files) == 0 {
		err = s.access.errNoMatch(s.path)
	}
	files = slices.DeleteFunc(files, func(m match) bool { return m.Size() == 0 })
	for i, left := 0, sampleSize; err == nil && i < min(len(files), sampleFiles) && left > 0; i++ {
		var h *handle
		if h, err = s.open(files[i].path); err == nil {
			left, err = s.sample(h, guess, left)
			h.close()
		}
	}
	return err
}

// sample adds some of a file to a guess, and returns how much more that may take.
func (s *source) sample(h *handle, guess *infer.Guess, size int) (left int, err error) {
	text, err := h.unpack("")
	if err != nil {
		return 0, err
	}
	defer text.close()
	switch {
	case text.container != nil:
		guess.AddColumns(text.container.Columns())
		return 0, nil
	case text.format == asCSV && isNamedLog(h.path):
		s.format = asText
		return 0, nil
	case text.format == asParquet:
		return size - sampleSize/sampleFiles, sampleParquet(h, guess)
	}
	data, err := s.readHead(text, size)
	if data = bytes.TrimPrefix(data, []byte(record.ByteOrderMark)); text.format == asJSON {
		guess.AddJSON(data)
	} else {
		guess.AddCSV(cutSeparatorLine(data, s.csv.dialect(text.format).Delimiter))
	}
	return size - len(data), h.explain(err)
}

func sampleParquet(h *handle, guess *infer.Guess) error {
	file, err := parquet.Open(h.file, h.size)
	if err != nil {
		return h.explain(err)
	}
	var names []string
	for _, column := range file.Columns() {
		names = append(names, column.Name)
	}
	guess.AddColumns(file.Columns())
	values := directoryValues(h.path)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if record.FieldsNamed(names, name) == nil {
			guess.AddValue(name, values[name])
		}
	}
	return nil
}

func (p *piped) sample(ctx context.Context, guess *infer.Guess) error {
	var patience <-chan time.Time
	for waited := false; ; {
		now, changed := p.access.Stdin.look("")
		if now.err != nil {
			return now.err
		}
		if !now.ended && now.size > 0 {
			now.size, _ = now.wholeEnd(0, now.format) // the reading reports a record with no end
		}
		if now.ended || waited || now.size >= sampleSize {
			_, err := p.source.sample(&now.handle, guess, sampleSize)
			return err
		}
		if now.size > 0 && patience == nil {
			patience = time.After(sampleWait)
		}
		select {
		case <-changed:
		case <-patience:
			waited = true
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
