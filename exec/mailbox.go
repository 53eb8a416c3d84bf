package exec

import (
	"cmp"
	"slices"

	"github.com/streamsql/streamsql/storage"
	"github.com/streamsql/streamsql/vector"
	"github.com/streamsql/streamsql/window"
)

// A mailbox holds copies of what one worker sent to another in this step.
type mailbox struct {
	input   int
	letters []letter // those past its length keep their memory for the next step

	// Once the letters have more bytes than there is room for, they go to the store, if there is one.
	store       *storage.Store
	room, bytes int
	stored      int             // how many of them have
	spare       []*vector.Batch // the memory that those had
}

type letter struct {
	rows            *vector.Batch
	stored          *storage.Segment // in place of rows
	input, sequence int
}

func (m *mailbox) add(b *vector.Batch, rows []int32, sequence int) error {
	if len(rows) == 0 {
		return nil
	}
	last := len(m.letters) - 1
	if last < 0 || m.letters[last].sequence != sequence || !m.letters[last].rows.HasRoomFor(len(rows)) {
		if err := m.makeRoom(); err != nil {
			return err
		}
		last++
		m.letters = slices.Grow(m.letters, 1)[:last+1]
		l := &m.letters[last]
		if n := len(m.spare) - 1; l.rows == nil && n >= 0 {
			l.rows, m.spare = m.spare[n], m.spare[:n]
		} else if l.rows == nil {
			l.rows = vector.NewBatch(b.Kinds())
		}
		l.rows.Reset()
		l.input, l.sequence = m.input, sequence
	}
	m.letters[last].rows.Append(b, rows)
	return nil
}

// makeRoom follows the end of a letter.
func (m *mailbox) makeRoom() error {
	if len(m.letters) == 0 || m.store == nil {
		return nil
	}
	if m.bytes += m.letters[len(m.letters)-1].rows.Size(); m.bytes <= m.room {
		return nil
	}
	full := m.letters[m.stored:]
	segments := make([]*storage.Segment, len(full))
	for i, l := range full {
		segments[i] = storage.NewSegment(l.rows, 0, window.Start)
	}
	m.bytes, m.stored = 0, len(m.letters)
	err := m.store.SealAll(segments)
	for i, l := range full {
		if segments[i].Detach() {
			m.spare = append(m.spare, l.rows)
		}
		full[i].rows, full[i].stored = nil, segments[i]
	}
	return err
}

// receive pushes what was posted to the task, in the order of the morsels that it came from.
func (t *task) receive() error {
	const lettersKept = 64
	var letters []letter
	for _, box := range t.inbox {
		letters = append(letters, box.letters...)
		if box.letters = box.letters[:0]; cap(box.letters) > lettersKept || box.stored > 0 || box.bytes > box.room/2 {
			box.letters = nil
		}
		box.bytes, box.stored, box.spare = 0, 0, nil
	}
	slices.SortStableFunc(letters, func(a, b letter) int { return cmp.Compare(a.sequence, b.sequence) })
	for i, l := range letters {
		letters[i], t.worker.sequence = letter{}, l.sequence
		if err := t.open(l); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) open(l letter) (err error) {
	if l.stored == nil {
		return t.push(l.input, l.rows)
	}
	if _, isOutput := t.op.(output); isOutput && t.flow.adopt != nil {
		t.flow.adopt(l.stored)
		return nil
	}
	if l.rows, err = l.stored.Read(); err != nil {
		return err
	}
	return t.push(l.input, l.rows)
}

// PassStored has take, and not Output, get the rows of the result that had to wait on disk. That spares copying them.
func (d *Dataflow) PassStored(take func(*storage.Segment)) { d.adopt = take }
