package kernel

import (
	"github.com/streamsql/streamsql/memory/ceiling"
	"github.com/streamsql/streamsql/vector"
)

// maxPreparations bounds what a call keeps when every row brings a new pattern.
const maxPreparations = 64

type preparations struct {
	constant Kernel
	byKey    map[string]Kernel
	bytes    int // about what those hold
	key      []byte
}

// Once returns a kernel that asks build for the real one the first time that a call runs.
// That one belongs to the call, so it may keep state and rely on c.Constants.
func Once(build func(c *Call) Kernel) Kernel {
	return func(c *Call) error {
		if c.prepared == nil {
			c.prepared = &preparations{constant: build(c)}
		}
		return c.prepared.constant(c)
	}
}

// Prepared returns a kernel that is specialised on the text arguments at the given positions, such
// as a pattern. prepare reads them from the current row, and returns a kernel that belongs to the call.
// If they are constants it is called once. It is never called for a row whose result is NULL.
func Prepared(prepare func(c *Call) (Kernel, error), positions ...int) Kernel {
	return func(c *Call) error {
		if c.prepared == nil {
			c.prepared = new(preparations)
		}
		if c.allConstant(positions) {
			return c.prepared.runConstant(c, prepare, positions)
		}
		return c.prepared.runVarying(c, prepare, positions)
	}
}

func (c *Call) allConstant(positions []int) bool {
	for _, i := range positions {
		if c.Has(i) && c.Constants[i] == nil {
			return false
		}
	}
	return true
}

func (p *preparations) runConstant(c *Call, prepare func(*Call) (Kernel, error), positions []int) error {
	for range c.Rows() {
		if p.constant == nil {
			c.enforcePattern(positions)
			k, err := prepare(c)
			if err != nil {
				return err
			}
			p.constant = k
		}
		return p.constant(c)
	}
	return nil
}

func (p *preparations) runVarying(c *Call, prepare func(*Call) (Kernel, error), positions []int) error {
	for row := range c.Rows() {
		k, err := p.find(c, prepare, positions)
		if err != nil {
			return err
		}
		c.first, c.end = row, row+1
		if err := k(c); err != nil {
			return err
		}
	}
	return nil
}

func (p *preparations) find(c *Call, prepare func(*Call) (Kernel, error), positions []int) (Kernel, error) {
	p.key = p.key[:0]
	for _, i := range positions {
		p.key = append(append(p.key, c.TextOr(i, nil)...), 0) // text holds no NUL
	}
	if k, ok := p.byKey[string(p.key)]; ok {
		return k, nil
	}
	bytes := c.enforcePattern(positions)
	if p.byKey == nil || len(p.byKey) == maxPreparations || p.bytes+bytes > ceiling.Bytes() {
		p.byKey, p.bytes = map[string]Kernel{}, 0
	}
	k, err := prepare(c)
	if err != nil {
		return nil, err
	}
	p.byKey[string(p.key)], p.bytes = k, p.bytes+bytes
	return k, nil
}

func (c *Call) enforcePattern(positions []int) (bytes int) {
	length := 0
	for _, i := range positions {
		length += len(c.TextOr(i, nil))
	}
	return ceiling.EnforcePattern(length)
}

// ConstantWord returns the word of a constant argument that is not NULL.
func ConstantWord(constant *vector.Vector) (word int64, ok bool) {
	if constant == nil || constant.IsNull(0) {
		return 0, false
	}
	return constant.Words[0], true
}
