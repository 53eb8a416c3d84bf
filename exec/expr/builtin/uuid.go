package builtin

import (
	"time"

	"github.com/google/uuid"

	"github.com/streamsql/streamsql/exec/expr/kernel"
	"github.com/streamsql/streamsql/vector/datetime"
)

func defineUUIDs(s *kernel.Set) {
	s.Define("gen_random_uuid uuidv4() uuid", "A random UUID.", kernel.Volatile, generateUUIDs(uuid.NewRandom))
	s.Define("uuidv7() uuid", "A random UUID that sorts after those made before it.", kernel.Volatile, generateUUIDs(uuid.NewV7))
	s.Define("uuid_extract_version(uuid) int2", "The version of a standard UUID.", kernel.Safe, kernel.Words(func(c *kernel.Call) (int64, error) {
		id := uuid.UUID(c.Text(0))
		return unlessNull(c, int64(id.Version()), id.Variant() == uuid.RFC4122), nil
	}))
	s.Define("uuid_extract_timestamp(uuid) timestamptz", "The time in a UUID of version 1 or 7.", kernel.Safe, kernel.Words(func(c *kernel.Call) (int64, error) {
		id := uuid.UUID(c.Text(0))
		hasTime := id.Variant() == uuid.RFC4122 && (id.Version() == 1 || id.Version() == 7)
		return unlessNull(c, datetime.FromTime(time.Unix(id.Time().UnixTime())), hasTime), nil
	}))
}

func generateUUIDs(generate func() (uuid.UUID, error)) kernel.Kernel {
	return kernel.Texts(func(dst []byte, _ *kernel.Call) ([]byte, error) {
		id, err := generate()
		return append(dst, id[:]...), err
	})
}
