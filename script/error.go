package script

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/streamsql/streamsql/sqlerr"
)

// excerptWidth is how much of a long line is shown on each side of the caret.
const excerptWidth = 60

// An Error is what stopped a script.
type Error struct {
	script Script
	cause  *sqlerr.Error
}

// Error gives the place as compilers do, so that editors can jump to it.
func (e *Error) Error() string {
	headline := fmt.Sprintf("ERROR %s: %s", e.cause.Code, e.cause.Message)
	offset := int(e.cause.Pos) - 1
	if offset < 0 || offset > len(e.script.SQL) {
		return e.script.Name + ": " + headline + particulars(e.cause)
	}
	earlier := e.script.SQL[:offset]
	before := earlier[strings.LastIndexByte(earlier, '\n')+1:]
	after, _, _ := strings.Cut(e.script.SQL[offset:], "\n")
	line, column := strings.Count(earlier, "\n")+1, utf8.RuneCountInString(before)+1
	return fmt.Sprintf("%s:%d:%d: %s\n%s%s", e.script.Name, line, column, headline, caret(before, after), particulars(e.cause))
}

// caret draws a line of SQL, and under it a mark between its two halves.
func caret(before, after string) string {
	blanks := strings.NewReplacer("\t", " ", "\r", "")
	before, after = blanks.Replace(before), blanks.Replace(after)
	if excess := runewidth.StringWidth(before) - excerptWidth; excess > 0 {
		before = runewidth.TruncateLeft(before, excess, "...")
	}
	return "  " + before + runewidth.Truncate(after, excerptWidth, "...") + "\n  " + strings.Repeat(" ", runewidth.StringWidth(before)) + "^"
}

// particulars returns the lines that follow a message, each with a line break before it.
func particulars(e *sqlerr.Error) string {
	var text strings.Builder
	for _, field := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
		if field[1] != "" {
			text.WriteString("\n" + field[0] + ": " + field[1])
		}
	}
	return text.String()
}
