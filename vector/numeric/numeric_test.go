package numeric

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/streamsql/streamsql/sqlerr"
)

type function func(args []Value) (Value, error)

func total(f func(Value) Value) function {
	return func(v []Value) (Value, error) { return f(v[0]), nil }
}

func unary(f func(Value) (Value, error)) function {
	return func(v []Value) (Value, error) { return f(v[0]) }
}

func dyadic(f func(a, b Value) (Value, error)) function {
	return func(v []Value) (Value, error) { return f(v[0], v[1]) }
}

func viaFloat(bits int) function {
	return func(v []Value) (Value, error) {
		f, err := v[0].Float(bits)
		return FromFloat(f, bits), err
	}
}

func small(v Value) int { return int(v.Word >> ScaleBits) }

var functions = map[string]function{
	"add": dyadic(Add), "sub": dyadic(Sub), "mul": dyadic(Mul), "div": dyadic(Div), "div_trunc": dyadic(DivTrunc),
	"mod": dyadic(Mod), "log": dyadic(Log), "power": dyadic(Power), "sqrt": unary(Sqrt), "exp": unary(Exp), "ln": unary(Ln),
	"ceil": total(Ceil), "floor": total(Floor), "abs": total(Abs), "uminus": total(Neg), "trim_scale": total(Normalize),
	"via_float4": viaFloat(32), "via_float8": viaFloat(64),
	"parse": func(v []Value) (Value, error) { return v[0], nil },
	"cmp":   func(v []Value) (Value, error) { return FromInt(int64(Compare(v[0], v[1]))), nil },
	"round": func(v []Value) (Value, error) { return Round(v[0], small(v[1])) },
	"trunc": func(v []Value) (Value, error) { return Trunc(v[0], small(v[1])) },
	"fit":   func(v []Value) (Value, error) { return Fit(v[0], small(v[1]), small(v[2])) },
	"int8": func(v []Value) (Value, error) {
		n, err := v[0].Int()
		return FromInt(n), err
	},
}

func evaluate(name string, texts []string) string {
	var args []Value
	for _, text := range texts {
		v, err := Parse([]byte(text))
		if err != nil {
			return sqlerr.From(err).Code
		}
		args = append(args, v)
	}
	if name == "send" {
		return fmt.Sprintf(`\x%x`, args[0].AppendBinary(nil))
	}
	v, err := functions[name](args)
	if err != nil {
		return sqlerr.From(err).Code
	}
	return v.String()
}

func TestPostgresAnswers(t *testing.T) {
	data, err := os.ReadFile("testdata/postgres.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		call, want, _ := strings.Cut(line, " = ")
		fields := strings.Fields(call)
		if got := evaluate(fields[0], fields[1:]); got != want {
			t.Errorf("%s: got %s, want %s", call, got, want)
		}
	}
}

// randomValue is often close to the edge of a word.
func randomValue(r *rand.Rand) Value {
	coefficient := []int64{r.Int64() >> r.IntN(64), maxCoefficient + r.Int64N(4) - 1, powersOfTen[r.IntN(19)]}[r.IntN(3)]
	return FromScaled(coefficient*(r.Int64N(2)*2-1), r.IntN(1<<r.IntN(8))-r.IntN(2))
}

func rational(v Value) *big.Rat {
	x, _ := new(big.Rat).SetString(v.String())
	return x
}

func TestAgainstRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		a, b := randomValue(r), randomValue(r)
		x, y := rational(a), rational(b)
		check := func(name string, exact *big.Rat) {
			got, err := functions[name]([]Value{a, b})
			want, _ := Parse([]byte(exact.FloatString(got.Scale())))
			decoded, _ := ParseBinary(got.AppendBinary(nil))
			for _, v := range []Value{got, decoded} {
				if err != nil || v.Word != want.Word || !bytes.Equal(v.Text, want.Text) {
					t.Fatalf("%s %v %v: got %#v, %v; want %#v", name, a, b, v, err, want)
				}
			}
		}
		check("add", new(big.Rat).Add(x, y))
		check("sub", new(big.Rat).Sub(x, y))
		check("mul", new(big.Rat).Mul(x, y))
		if y.Sign() != 0 {
			check("div", new(big.Rat).Quo(x, y))
		}
		if want := x.Cmp(y); Compare(a, b) != want || bytes.Compare(a.AppendOrder(nil), b.AppendOrder(nil)) != want {
			t.Fatalf("%v against %v: want %d", a, b, want)
		}
	}
}

func TestMalformedBinary(t *testing.T) {
	for _, c := range []struct {
		fields []int
		code   string
	}{
		{[]int{0, 0}, "08P01"},
		{[]int{2, 0, 0, 0, 1}, "08P01"},
		{[]int{0, 0, 0, 0, 1}, "22P03"},
		{[]int{0, 0, 1, 0}, "22P03"},
		{[]int{0, 0, 0, maxScale + 1}, "22P03"},
		{[]int{1, 0, 0, 0, groupBase}, "22P03"},
	} {
		if _, err := ParseBinary(appendFields(nil, c.fields...)); err == nil || sqlerr.From(err).Code != c.code {
			t.Errorf("%v: got %v, want %s", c.fields, err, c.code)
		}
	}
}

func TestWordsAllocateNothing(t *testing.T) {
	args, text := []Value{FromScaled(123450, 2), FromScaled(2500, 1)}, []byte("-1234.50")
	for _, name := range strings.Fields("add sub mul div div_trunc mod cmp ceil uminus trim_scale int8") {
		if n := testing.AllocsPerRun(1, func() { _, _ = functions[name](args) }); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
	if n := testing.AllocsPerRun(1, func() {
		v, _ := Parse(text)
		v, _ = Fit(v, 10, 2)
		text = v.AppendText(text[:0])
	}); n != 0 {
		t.Errorf("text forms allocate %v times", n)
	}
}
