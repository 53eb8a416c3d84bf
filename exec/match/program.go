package match

type opcode uint8

// Each goes on to the next instruction unless it says otherwise.
const (
	take   opcode = iota // a row for the variable
	branch               // to the next instruction or to the target, and to the other if that fails
	jump
	enter // a turn of a repeat, that might take no row
	leave // that turn, for the target if it took none
	accept
)

type instruction struct {
	op          opcode
	variable    uint8
	targetFirst bool
	target      int32
	// slot numbers a branch among all, with a further number for each turn around it that may still be empty.
	slot int32
}

// A program is an NFA with no cycle that takes no row.
type program struct {
	code      []instruction
	slots     int
	variables int
	depth     int // of the turns that are being compiled
}

func compile(pattern *Pattern) *program {
	p := new(program)
	p.add(pattern)
	p.emit(instruction{op: accept})
	return p
}

func (p *program) emit(i instruction) int {
	if i.op == branch {
		i.slot, p.slots = int32(p.slots), p.slots+p.depth+1
	}
	p.code = append(p.code, i)
	return len(p.code) - 1
}

// land makes the next instruction the target of some earlier ones.
func (p *program) land(from ...int) {
	for _, i := range from {
		p.code[i].target = int32(len(p.code))
	}
}

func (p *program) add(pattern *Pattern) {
	switch pattern.Kind {
	case One:
		p.emit(instruction{op: take, variable: uint8(pattern.Variable)})
		p.variables = max(p.variables, pattern.Variable+1)
	case Sequence:
		for _, part := range pattern.Parts {
			p.add(part)
		}
	case Choice:
		p.addChoice(pattern.Parts)
	case Repeat:
		p.addRepeat(pattern)
	}
}

func (p *program) addChoice(parts []*Pattern) {
	var ends []int
	for _, part := range parts[:len(parts)-1] {
		other := p.emit(instruction{op: branch})
		p.add(part)
		ends = append(ends, p.emit(instruction{op: jump}))
		p.land(other)
	}
	p.add(parts[len(parts)-1])
	p.land(ends...)
}

func (p *program) addRepeat(repeat *Pattern) {
	for range repeat.Min {
		p.add(repeat.Parts[0])
	}
	var exits []int
	if repeat.Max == Unbounded {
		exits = p.addTurn(repeat)
		p.emit(instruction{op: jump, target: int32(exits[0])})
	}
	for range repeat.Max - repeat.Min {
		exits = append(exits, p.addTurn(repeat)...)
	}
	p.land(exits...)
}

// addTurn adds an optional turn, and returns the instructions that leave the repeat. The first starts the turn.
func (p *program) addTurn(repeat *Pattern) (exits []int) {
	exits = append(exits, p.emit(instruction{op: branch, targetFirst: repeat.Reluctant}))
	if repeat.Parts[0].shortest() > 0 {
		p.add(repeat.Parts[0])
		return exits
	}
	p.emit(instruction{op: enter})
	p.depth++
	p.add(repeat.Parts[0])
	p.depth--
	return append(exits, p.emit(instruction{op: leave}))
}
