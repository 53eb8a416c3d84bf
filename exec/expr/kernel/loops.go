package kernel

// The loops here run over NULL rows too, whose words are zero. They must stay small enough to
// inline: only then is the rule inlined into them. Check with go build -gcflags=-m.

// Singles are the words of a call's result and of one argument.
type Singles struct{ Out, X []int64 }

// Pairs are the words of a call's result and of its first two arguments.
type Pairs struct{ Out, X, Y []int64 }

// Singles returns the words to compute from argument i.
func (c *Call) Singles(i int) Singles {
	return Singles{c.Out.Words[c.first:c.end], c.Args[i].Words[c.first:c.end]}
}

// Pairs returns the words to compute.
func (c *Call) Pairs() Pairs {
	s := c.Singles(0)
	return Pairs{s.Out, s.X, c.Args[1].Words[c.first:c.end]}
}

// Map applies a rule that cannot fail.
func (s Singles) Map(rule func(x int64) int64) {
	out := s.Out[:len(s.X)]
	for i, x := range s.X {
		out[i] = rule(x)
	}
}

// Try applies a rule to every row, and reports whether it held for all.
func (s Singles) Try(rule func(x int64) (int64, bool)) bool {
	out, all := s.Out[:len(s.X)], true
	for i, x := range s.X {
		var ok bool
		if out[i], ok = rule(x); !ok {
			all = false
		}
	}
	return all
}

// Map applies a rule that cannot fail.
func (p Pairs) Map(rule func(x, y int64) int64) {
	out, y := p.Out[:len(p.X)], p.Y[:len(p.X)]
	for i, x := range p.X {
		out[i] = rule(x, y[i])
	}
}

// Try applies a rule to every row, and reports whether it held for all.
func (p Pairs) Try(rule func(x, y int64) (int64, bool)) bool {
	out, y, all := p.Out[:len(p.X)], p.Y[:len(p.X)], true
	for i, x := range p.X {
		var ok bool
		if out[i], ok = rule(x, y[i]); !ok {
			all = false
		}
	}
	return all
}
