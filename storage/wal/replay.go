package wal

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/jackc/pgerrcode"

	"github.com/streamsql/streamsql/sqlerr"
)

// Replay visits the records later than the given one, in order. A payload lasts until visit returns.
//
// A crash can tear only the record that was being written, which nobody was told of. Any other loss is an error.
func (l *Log) Replay(after uint64, visit func(number uint64, payload []byte) error) error {
	l.last = after
	for i, first := range l.firsts {
		if i+1 < len(l.firsts) && l.firsts[i+1] <= after+1 {
			continue
		}
		if first > l.last+1 {
			return errDamaged(l.last + 1)
		}
		if err := l.replayFile(first, visit); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) replayFile(number uint64, visit func(number uint64, payload []byte) error) error {
	rest, err := l.read(number)
	for ; err == nil; number++ {
		record := recordAt(rest, number)
		if record == nil {
			return checkTail(rest, number)
		}
		if rest = rest[len(record):]; number > l.last {
			l.last, err = number, visit(number, record[HeaderSize:])
		}
	}
	return err
}

// read syncs the file too: a process that was killed may have written a record without syncing it.
func (l *Log) read(first uint64) ([]byte, error) {
	file, err := l.files.Open(l.path(first))
	if err != nil {
		return nil, err
	}
	contents, err := io.ReadAll(file)
	return contents, errors.Join(err, file.Sync(), file.Close())
}

// recordAt returns the record that starts data, if it is whole and has the given number.
func recordAt(data []byte, number uint64) []byte {
	if len(data) < HeaderSize || binary.LittleEndian.Uint64(data[8:]) != number {
		return nil
	}
	size := HeaderSize + int(binary.LittleEndian.Uint32(data[4:]))
	if size > len(data) || binary.LittleEndian.Uint32(data) != crc32.Checksum(data[4:size], castagnoli) {
		return nil
	}
	return data[:size]
}

// checkTail tells a torn record from a damaged one, which some later record follows. Its length may be what is damaged.
func checkTail(tail []byte, number uint64) error {
	most := uint64(len(tail) / HeaderSize)
	for ; len(tail) >= HeaderSize; tail = tail[1:] {
		if later := binary.LittleEndian.Uint64(tail[8:]); later-number-1 < most && recordAt(tail, later) != nil {
			return errDamaged(number)
		}
	}
	return nil
}

func errDamaged(number uint64) error {
	return sqlerr.New(pgerrcode.DataCorrupted, "the journal is damaged at epoch %d", number)
}
