package ast

// A Sequence is one statement of another dialect that takes any number of ours. They succeed or fail together.
type Sequence struct {
	Tag        string
	Statements []Statement
	// Skipped names what was written and has no effect, for a notice.
	Skipped []string
}

// CopySetting gives the setting To the value of From.
type CopySetting struct{ To, From string }

// ShowTables lists the relations of the current schema. With Full it gives their kinds too.
type ShowTables struct{ Full bool }

func (*Sequence) statement()    {}
func (*CopySetting) statement() {}
func (*ShowTables) statement()  {}
