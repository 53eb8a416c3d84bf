package csv

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/vector"
)

// regularLines has fields of steady lengths, so that guesses are made, and then a few bytes changed.
func regularLines(random *rand.Rand, fields int) []byte {
	least, spread := make([]int, fields), make([]int, fields)
	for i := range fields {
		least[i], spread[i] = random.IntN(12), []int{1, 1, 8, 30}[random.IntN(4)]
	}
	var data []byte
	for range 300 {
		for i := range fields {
			data = append(append(data, strings.Repeat("x", least[i]+random.IntN(spread[i]))...), ',')
		}
		data[len(data)-1] = '\n'
	}
	for range random.IntN(4) {
		at := random.IntN(len(data))
		if other := min(at+random.IntN(60), len(data)-1); random.IntN(4) > 0 {
			data[at], data[other] = data[other], data[at]
		} else {
			data[at] = ",\n\r\"x"[random.IntN(5)]
		}
	}
	return data[:len(data)-random.IntN(2)]
}

func TestQuickCutAgreesWithCarefulCut(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		columns := make([]vector.Column, 1+random.IntN(7))
		dialect := CSV()
		dialect.Null, dialect.SkipBlankLines = "xxx"[:random.IntN(4)], seed%2 == 0
		d := NewDecoder(dialect, columns, random.Perm(len(columns))[:random.IntN(len(columns)+1)], nil)
		d.aim(InOrder(len(columns)))
		data := regularLines(random, len(columns))
		if seed%3 == 0 {
			d.Dialect = Dialect{Delimiter: ',', Null: `\N`, Backslashes: true}
			data = []byte(strings.NewReplacer(",xx,", `,\N,`, "\nx,", "\n\\N,", ",x\n", ",\\N\n", `"`, `\`).Replace(string(data)))
		}
		outcome := func(cut func() bool) string {
			if d.restart(data); !cut() {
				return "malformed"
			}
			return fieldsCut(d)
		}
		if outcome(d.cutQuickly) != outcome(func() bool { return d.cutCarefully(len(data)) == nil }) {
			t.Fatalf("seed %d: the cuts differ", seed)
		}
	}
}

// quotedLines has fields of every shape, and sometimes a byte changed.
func quotedLines(random *rand.Rand, fields int) (data []byte, changed bool) {
	shapes := []string{``, `x`, `xxx`, `é¬¢Ċ`, `""`, `"x"`, `""""`, `"a,b"`, "\"a\nb\"", `"say ""x"", twice"`, strings.Repeat("y", 70)}
	lineEnd := []string{"\n", "\r\n"}[random.IntN(2)]
	for range 1 + random.IntN(12) {
		for range fields {
			data = append(append(data, shapes[random.IntN(len(shapes))]...), ',')
		}
		data = append(data[:len(data)-1], lineEnd...)
	}
	if changed = random.IntN(2) == 0; changed {
		data[random.IntN(len(data))] = ",\n\r\"x"[random.IntN(5)]
	}
	return data[:len(data)-random.IntN(2)*len(lineEnd)], changed
}

func TestQuotedCutAgreesWithCarefulCut(t *testing.T) {
	for seed := range uint64(20_000) {
		random := rand.New(rand.NewPCG(seed, 0))
		columns := make([]vector.Column, 1+random.IntN(4))
		dialect := CSV()
		dialect.Null, dialect.SkipBlankLines, dialect.WholeQuotes = "x"[:random.IntN(2)], seed%2 == 0, seed%3 == 0
		d := NewDecoder(dialect, columns, random.Perm(len(columns))[:random.IntN(len(columns)+1)], nil)
		d.aim(InOrder(len(columns)))
		data, changed := quotedLines(random, len(columns))
		d.restart(data)
		if !d.cutQuoted() {
			if !changed {
				t.Fatalf("seed %d: declined %q", seed, data)
			}
			continue
		}
		quick := fieldsCut(d)
		if d.restart(data); d.cutCarefully(len(data)) != nil || quick != fieldsCut(d) {
			t.Fatalf("seed %d: the cuts of %q differ", seed, data)
		}
	}
}

func fieldsCut(d *Decoder) string {
	text := fmt.Append(nil, d.rows.Starts)
	for _, v := range d.rows.Batch.Columns {
		for row, span := range v.Words {
			text = append(append(text, d.spanned(span)...), 0, byte(vector.BoolWord(v.IsNull(row))))
		}
	}
	return string(text)
}
