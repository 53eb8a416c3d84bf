package sqllogictest

import (
	"regexp"
	"slices"
	"strings"
)

// The runner works with any server and dialect, so it reads no catalog and parses no SQL:
// the first words of a statement tell it enough.
const (
	objectKind = `(TABLE|STREAM|SOURCE|SINK|VIEW|MATERIALIZED\s+VIEW|FUNCTION|SCHEMA)\s+`
	objectName = `(?:[\w.]|"[^"]*")+`
)

var (
	createPattern  = regexp.MustCompile(`(?i)^\s*CREATE\s+` + objectKind + `(` + objectName + `)`)
	dropPattern    = regexp.MustCompile(`(?i)^\s*DROP\s+` + objectKind + `(?:IF\s+EXISTS\s+)?(` + objectName + `(?:\s*,\s*` + objectName + `)*)`)
	settingPattern = regexp.MustCompile(`(?i)^\s*(SET|RESET)\s+(LOCAL\s)?`)
)

type object struct{ kind, name string }

// A footprint is what a script has left on the server and in its session.
type footprint struct {
	objects  []object // oldest first
	settings []string
}

// note takes in a statement that succeeded. What CREATE OR REPLACE or IF NOT EXISTS names may not be
// the script's own, so it is never dropped.
func (f *footprint) note(sql string) {
	if m := createPattern.FindStringSubmatch(sql); m != nil && !strings.EqualFold(m[2], "IF") {
		f.objects = append(f.objects, object{strings.ToUpper(m[1]), m[2]})
	} else if m := dropPattern.FindStringSubmatch(sql); m != nil {
		for name := range strings.SplitSeq(m[2], ",") {
			f.objects = slices.DeleteFunc(f.objects, func(o object) bool { return strings.EqualFold(o.name, strings.TrimSpace(name)) })
		}
	} else if m := settingPattern.FindStringSubmatch(sql); m != nil && m[2] == "" {
		f.settings = append(f.settings, sql)
	}
}

func (f *footprint) tables() []string {
	var names []string
	for _, o := range f.objects {
		if o.kind == "TABLE" {
			names = append(names, o.name)
		}
	}
	return names
}

// drops returns the statements that remove every object.
func (f *footprint) drops() []string {
	var statements []string
	for _, o := range slices.Backward(f.objects) {
		statements = append(statements, "DROP "+o.kind+" IF EXISTS "+o.name+" CASCADE")
	}
	return statements
}
