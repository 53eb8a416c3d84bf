package jsonb

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

func TestWalkerAndDiagnoserTakeJustJSON(t *testing.T) {
	const sample = ` {"a":[0,-1.50e+3,123456789012,true,false,null,{},[ ]], "b\n\u00e9" : {"c":"say \"x\" twice"}}`
	const marks = `{}[],:"\ 0-.eEu+tx` + "\n"
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		text := []byte(sample)
		for range random.IntN(3) {
			text[random.IntN(len(text))] = marks[random.IntN(len(marks))]
		}
		if start := random.IntN(len(text)); random.IntN(2) == 0 {
			text = text[start:min(start+random.IntN(20), len(text))]
		}
		end := SkipValue(text, skipSpace(text, 0))
		walked, want := end != Malformed && skipSpace(text, end) == len(text), json.Valid(text)
		if diagnosed := diagnose(text); walked != want || (diagnosed == nil) != want {
			t.Fatalf("%q: walked %t, diagnosed %v", text, walked, diagnosed)
		}
	}
}
