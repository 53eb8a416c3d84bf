package ranked

const (
	fanOut   = 32
	roomStep = 4
)

// An Entry is a row, or a subtree that has its greatest row's ID and the sum of its rows' counts.
// The zero Entry is an empty tree.
type Entry struct {
	short uint64
	// Count is how many copies of the row there are, and Was how many there were when the epoch began.
	Count, Was int64
	ID         ID

	at         int32 // where the children are in the arena
	size, room uint8
	dirty      bool
}

// IsRow reports whether the entry is no subtree.
func (e *Entry) IsRow() bool { return e.size == 0 }

// Changed reports whether the row's count, or that of some row in the subtree, may differ from what it was.
func (e *Entry) Changed() bool { return e.dirty || e.Count != e.Was }

// An arena holds the children of every subtree. They stay in place until their parent is resized.
type arena struct {
	pages paged[Entry]
	next  int32
	free  [fanOut/roomStep + 1][]int32 // by room
}

func (a *arena) children(e *Entry) []Entry { return a.pages.run(e.at, int(e.size)) }

func (a *arena) allocate(room uint8) (at int32) {
	if free := &a.free[room/roomStep]; len(*free) > 0 {
		at, *free = (*free)[len(*free)-1], (*free)[:len(*free)-1]
		return at
	}
	if end := int32(len(a.pages)) << pageBits; a.next+int32(room) > end {
		a.pages.cover(int(end) + 1)
		a.next = end
	}
	a.next += int32(room)
	return a.next - int32(room)
}

func (a *arena) deallocate(e *Entry) {
	a.free[e.room/roomStep] = append(a.free[e.room/roomStep], e.at)
}

// subtree returns an entry over copies of the given ones, with room for one more.
func (a *arena) subtree(children ...Entry) Entry {
	e := Entry{size: uint8(len(children)), room: roomFor(len(children)), dirty: true}
	e.at = a.allocate(e.room)
	copy(a.children(&e), children)
	a.summarize(&e)
	return e
}

func roomFor(children int) uint8 { return uint8(children/roomStep+1) * roomStep }

// refit moves a subtree's children to where there is just room for one more.
func (a *arena) refit(e *Entry) {
	children := a.children(e)
	a.deallocate(e)
	e.room = roomFor(len(children))
	e.at = a.allocate(e.room)
	copy(a.children(e), children)
}

// summarize works out a subtree's entry from its children.
func (a *arena) summarize(e *Entry) {
	children := a.children(e)
	e.Count, e.Was = 0, 0
	for i := range children {
		e.Count, e.Was = e.Count+children[i].Count, e.Was+children[i].Was
	}
	a.noteGreatest(e)
}

func (a *arena) noteGreatest(e *Entry) {
	last := &a.children(e)[e.size-1]
	e.short, e.ID = last.short, last.ID
}

func (a *arena) insertChild(e *Entry, i int, child *Entry) {
	if e.size == e.room {
		a.refit(e)
	}
	e.size++
	children := a.children(e)
	copy(children[i+1:], children[i:])
	children[i] = *child
}

// split moves the later half of a subtree to a new one.
func (a *arena) split(e *Entry) Entry {
	later := a.subtree(a.children(e)[e.size/2:]...)
	e.size /= 2
	a.summarize(e)
	a.refit(e)
	return later
}

// truncate keeps a subtree's first children. With none it becomes the zero Entry.
func (a *arena) truncate(e *Entry, size int) {
	if size == 0 {
		a.deallocate(e)
		*e = Entry{}
		return
	}
	e.size = uint8(size)
	if 2*roomFor(size) < e.room {
		a.refit(e)
	}
	a.noteGreatest(e)
}

// collapse replaces a root that has one child with that child.
func (a *arena) collapse(root *Entry) {
	for root.size == 1 {
		a.deallocate(root)
		*root = a.children(root)[0]
	}
}

func (a *arena) lastRow(e *Entry) *Entry {
	for !e.IsRow() {
		e = &a.children(e)[e.size-1]
	}
	return e
}

// removeLast takes out a tree's last row, of which last is a copy.
func (a *arena) removeLast(e, last *Entry) {
	if e.IsRow() {
		*e = Entry{}
		return
	}
	e.Count, e.Was, e.dirty = e.Count-last.Count, e.Was-last.Was, true
	child, size := &a.children(e)[e.size-1], int(e.size)
	if a.removeLast(child, last); child.ID == 0 {
		size--
	}
	a.truncate(e, size)
}
