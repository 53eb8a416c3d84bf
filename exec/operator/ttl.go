package operator

import (
	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/exec/operator/kit"
	"github.com/streamsql/streamsql/vector"
)

type deadline struct {
	kit.Stateless
	env    *kit.Env
	ttl    int64
	times  vector.Vector
	result vector.Batch
}

func (d *deadline) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	d.times.Kind = vector.TimestampTZ
	times := d.times.Resize(b.Len)
	for row := range times {
		times[row] = d.env.Clock + d.ttl
	}
	return out.Emit(kit.Widened(&d.result, b, &d.times))
}

type additions struct{ kit.Stateless }

func (additions) Push(_ int, b *vector.Batch, out exec.Emitter) error {
	if len(b.Weights) > 0 {
		b = b.Flattened()
	}
	return out.Emit(b)
}
