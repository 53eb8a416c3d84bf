package mapping

import (
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/vector/datetime"
)

// A Decoder returns the rows of a batch as values that share no memory with it. One goroutine at a time may use it.
type Decoder[T any] func(*vector.Batch) ([]T, error)

// NewDecoder returns one for batches of some columns. T is a type with a Layout, []any or map[string]any.
func NewDecoder[T any](columns []vector.Column, zone *datetime.Zone) (Decoder[T], error) {
	var untyped any
	var err error
	switch any(*new(T)).(type) {
	case []any:
		untyped, err = newListDecoder(columns, zone)
	case map[string]any:
		untyped, err = newMapDecoder(columns, zone)
	default:
		return newTypedDecoder[T](columns, zone)
	}
	return untyped.(Decoder[T]), err
}

func newTypedDecoder[T any](columns []vector.Column, zone *datetime.Zone) (Decoder[T], error) {
	l, err := LayoutOf[T]()
	if err != nil {
		return nil, err
	}
	casts, err := l.casts(columns, zone, false)
	if err != nil {
		return nil, err
	}
	return func(b *vector.Batch) ([]T, error) {
		fields, err := casts.Run(b)
		if err != nil {
			return nil, err
		}
		return l.Get(fields, b.Len)
	}, nil
}

// newAnyDecoder returns one for a single column, which gives the Go type that suits it, or nil.
func newAnyDecoder(column vector.Column, zone *datetime.Zone) (Decoder[any], error) {
	switch kind := column.Type.Kind; {
	case kind == vector.Bool:
		return newBoxingDecoder[bool](column, zone)
	case kind.IsInteger():
		return newBoxingDecoder[int64](column, zone)
	case kind.IsFloat():
		return newBoxingDecoder[float64](column, zone)
	case kind.IsTimestamp() || kind == vector.Date:
		return newBoxingDecoder[time.Time](column, zone)
	case kind == vector.Bytea:
		return newBoxingDecoder[[]byte](column, zone)
	}
	return newBoxingDecoder[string](column, zone)
}

func newBoxingDecoder[T any](column vector.Column, zone *datetime.Zone) (Decoder[any], error) {
	decode, err := newTypedDecoder[*T]([]vector.Column{column}, zone)
	return func(b *vector.Batch) ([]any, error) {
		values, err := decode(b)
		boxed := make([]any, len(values))
		for i, value := range values {
			if value != nil {
				boxed[i] = *value
			}
		}
		return boxed, err
	}, err
}

func newListDecoder(columns []vector.Column, zone *datetime.Zone) (_ Decoder[[]any], err error) {
	decoders := make([]Decoder[any], len(columns))
	for i := 0; err == nil && i < len(columns); i++ {
		decoders[i], err = newAnyDecoder(columns[i], zone)
	}
	return func(b *vector.Batch) ([][]any, error) {
		rows := make([][]any, b.Len)
		for row := range rows {
			rows[row] = make([]any, len(columns))
		}
		for i, decode := range decoders {
			values, err := decode(new(b.With(b.Columns[i : i+1])))
			if err != nil {
				return nil, err
			}
			for row, value := range values {
				rows[row][i] = value
			}
		}
		return rows, nil
	}, err
}

func newMapDecoder(columns []vector.Column, zone *datetime.Zone) (Decoder[map[string]any], error) {
	for i, column := range columns {
		if slices.ContainsFunc(columns[:i], func(other vector.Column) bool { return other.Name == column.Name }) {
			return nil, sqlerr.New(pgerrcode.DuplicateColumn, "column %q appears more than once, so the row fits no map", column.Name)
		}
	}
	decode, err := newListDecoder(columns, zone)
	return func(b *vector.Batch) ([]map[string]any, error) {
		lists, err := decode(b)
		rows := make([]map[string]any, len(lists))
		for row, values := range lists {
			rows[row] = make(map[string]any, len(values))
			for i, value := range values {
				rows[row][columns[i].Name] = value
			}
		}
		return rows, err
	}, err
}
