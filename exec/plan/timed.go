package plan

// EachWindow keeps rows until their window closes, and then gives what Run makes of them as a snapshot.
// Run must treat rows that differ in the column Bound apart. Its inputs and output are this node's.
type EachWindow struct {
	isOp
	Run Node
	// Bound is a column of every input. A row's window closes when the watermark reaches it plus ToEnd.
	Bound int
	ToEnd int64
}

// IntervalJoin is a Join of appending inputs in which the right time less the left must be from Lower to Upper.
// It leaves out late rows, and gives a row that has no match once the watermark rules one out.
type IntervalJoin struct {
	Join
	// Times are a left and a right column, numbered as Columns are.
	Times        [2]int
	Lower, Upper int64
}

// AsofJoin is an inner or left Join with no Condition. Of the right rows whose time is no later than a left row's,
// it takes the latest or, among several, the first by its Columns. Times are numbered as Columns are, and ordered as words.
// Unless it is Once, its inputs are appending, it leaves out late rows, and a row waits for the watermark.
type AsofJoin struct {
	Join
	Times [2]int
	// Forward takes the earliest that is no earlier instead.
	Forward bool `json:",omitempty"`
	// Strict rules out equal times.
	Strict bool `json:",omitempty"`
}

// LookupJoin is an inner or left Join that pairs each left row, as it comes, with the right rows that there are then.
// The left input must be appending. The right must come from a Scan that is read First, by an edge that is Aside.
type LookupJoin struct{ Join }
