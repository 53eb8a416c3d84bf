package spill

import "github.com/streamsql/streamsql/storage"

// A level is runs that are in order from one to the next, so that they read as one.
type level []storage.Run

// levels are listed oldest first. That is the order of the rows that tie.
type levels []level

func (l level) bytes() (bytes int64) {
	for _, run := range l {
		bytes += run.Bytes
	}
	return bytes
}

func (ls levels) bytes() (bytes int64) {
	for _, l := range ls {
		bytes += l.bytes()
	}
	return bytes
}

func (ls levels) largest() (bytes int64) {
	for _, l := range ls {
		bytes = max(bytes, l.bytes())
	}
	return bytes
}

// levelsOf groups runs that are in the order of their places.
func levelsOf(runs []storage.Run) (ls levels) {
	for first, end := 0, 1; end <= len(runs); end++ {
		if end == len(runs) || runs[end].Low < runs[end-1].High {
			ls, first = append(ls, runs[first:end:end]), end
		}
	}
	return ls
}

// crowded returns the first of the newest levels that should become one, if there are more than most.
// A level joins them once they have outgrown it, so each row is rewritten only a few times.
func (ls levels) crowded(most int) (first int, found bool) {
	if len(ls) <= most {
		return 0, false
	}
	for i := 1; i <= 2; i++ { // a small level under a large one is no reason to rewrite that
		if ls[i].bytes() == ls.largest() {
			first = i
		}
	}
	newer := ls[first:].bytes()
	for first < len(ls)-2 {
		if newer -= ls[first].bytes(); 2*ls[first].bytes() < newer {
			break
		}
		first++
	}
	return first, true
}
