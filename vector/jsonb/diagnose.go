package jsonb

// A diagnoser finds a text's first syntax error. Each method starts at the first token of its construct,
// and ends past the last.
type diagnoser struct{ scanner }

func diagnose(text []byte) error {
	p := diagnoser{scanner{text: text}}
	if err := p.next(); err != nil {
		return err
	}
	if err := p.value(0); err != nil || p.kind == endToken {
		return err
	}
	return p.errExpected("end of input")
}

func (p *diagnoser) value(depth int) error {
	switch p.kind {
	case '[':
		return p.container(Array, ']', depth+1)
	case '{':
		return p.container(Object, '}', depth+1)
	case ']', '}', ',', ':', endToken:
		return p.errExpected("JSON value")
	}
	return p.next()
}

func (p *diagnoser) container(t Type, closer byte, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	if err := p.members(t, closer, depth); err != nil {
		return err
	}
	return p.next()
}

// members reads from the opening bracket up to the closing one.
func (p *diagnoser) members(t Type, closer byte, depth int) error {
	for first := true; ; first = false {
		if err := p.next(); err != nil || first && p.kind == closer {
			return err
		}
		if t == Object {
			if err := p.key(first); err != nil {
				return err
			}
		}
		if err := p.value(depth); err != nil || p.kind == closer {
			return err
		}
		if p.kind != ',' {
			return p.errExpected(`"," or "` + string(closer) + `"`)
		}
	}
}

// key reads a key and its colon.
func (p *diagnoser) key(first bool) error {
	switch {
	case p.kind != '"' && first:
		return p.errExpected(`string or "}"`)
	case p.kind != '"':
		return p.errExpected("string")
	}
	if err := p.value(0); err != nil {
		return err
	}
	if p.kind != ':' {
		return p.errExpected(`":"`)
	}
	return p.next()
}
