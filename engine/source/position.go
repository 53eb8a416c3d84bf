package source

import (
	"math"
	"slices"

	"github.com/streamsql/streamsql/exec"
	"github.com/streamsql/streamsql/window"
)

// A Position is how far a cursor has come. It is saved as JSON.
type Position struct {
	Listed     bool
	Endless    bool
	Stride     int64
	Partitions []partition
	// Floor is the stream's watermark, which stays when a partition joins or stops being idle.
	Floor int64
	// Growing says that some listing was not the last, so rows are numbered as they arrive, and not by their place.
	Growing bool
	Arrived int64
}

type partition struct {
	listed
	Offset    int64
	Watermark int64
	Origin    int64 // the first event time, from which the pace of time through the partition is judged
}

// A listed partition is Idle if it has been silent for the idle_timeout, with nothing unread.
type listed struct {
	exec.Partition
	Idle bool `json:",omitempty"`
}

func (p partition) unread() bool { return p.Offset < p.End }

func (p partition) holdsBack() bool { return p.unread() || p.Open && !p.Idle }

// Clone returns a copy that later reading leaves alone.
func (p Position) Clone() Position {
	p.Partitions = slices.Clone(p.Partitions)
	return p
}

// Unread reports whether records have been listed and not read.
func (p Position) Unread() bool { return slices.ContainsFunc(p.Partitions, partition.unread) }

// final reports whether a new listing could say nothing new.
func (p Position) final() bool {
	return p.Listed && !p.Endless && !slices.ContainsFunc(p.Partitions, func(p partition) bool { return p.Open })
}

// remaining returns about how many strides come before the end, which may be never.
func (p Position) remaining() (strides int64) {
	if !p.final() {
		return math.MaxInt64
	}
	for _, part := range p.Partitions {
		strides += (part.End - part.Offset) / p.Stride
	}
	return strides
}

// Ended reports whether all records have been read, and none can come.
func (p Position) Ended() bool { return p.final() && !p.Unread() }

// Watermark returns the stream's.
func (p Position) Watermark() int64 {
	if p.Ended() {
		return window.End
	}
	return p.Floor
}

// A Mark is the watermark that the rows of a partition meet or, with no Partition, those of a whole stream.
type Mark struct {
	Partition string
	Watermark int64
	// HoldsBack says that the stream's watermark cannot pass it.
	HoldsBack bool
	Unread    bool
}

// Marks returns each partition's. If the stream goes on and none of them holds it back, it has one of its own.
func (p Position) Marks() (marks []Mark) {
	for _, part := range p.Partitions {
		marks = append(marks, Mark{part.Name, max(part.Watermark, p.Watermark()), part.holdsBack(), part.unread()})
	}
	if !p.Ended() && !slices.ContainsFunc(p.Partitions, partition.holdsBack) {
		marks = append(marks, Mark{Watermark: p.Floor, HoldsBack: true})
	}
	return marks
}

// raiseFloor moves it to the least watermark that holds it back or, if none does, to the greatest.
func (p *Position) raiseFloor() {
	least, greatest := int64(window.End), int64(window.Start)
	for _, part := range p.Partitions {
		if greatest = max(greatest, part.Watermark); part.holdsBack() {
			least = min(least, part.Watermark)
		}
	}
	p.Floor = max(p.Floor, min(least, greatest))
}

func (p Position) places() map[string]int {
	places := make(map[string]int, len(p.Partitions))
	for i, part := range p.Partitions {
		places[part.Name] = i
	}
	return places
}

// lag returns how many offsets of a listing have yet to be read.
func (p Position) lag(l exec.Listing) (offsets int64) {
	places := p.places()
	for _, part := range l.Partitions {
		if i, known := places[part.Name]; known {
			part.Start = p.Partitions[i].Offset
		}
		if part.End == exec.Unmeasured {
			part.End = min(part.End, part.Start+1)
		}
		offsets += max(part.End-part.Start, 0)
	}
	return offsets
}
