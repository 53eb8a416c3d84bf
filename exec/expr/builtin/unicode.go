package builtin

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/streamsql/streamsql/exec/expr/kernel"
)

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func defineUnicode(s *kernel.Set) {
	s.Define("normalize(text, text?) text", "The text in a Unicode normal form, by default NFC.", 0, inNormalForm(func(f norm.Form) kernel.Kernel {
		return kernel.Texts(func(dst []byte, c *kernel.Call) ([]byte, error) { return append(dst, f.Bytes(c.Text(0))...), nil })
	}))
	s.Define("is_normalized(text, text?) bool", "IS NORMALIZED.", 0, inNormalForm(func(f norm.Form) kernel.Kernel {
		return kernel.Bools(func(c *kernel.Call) bool { return f.IsNormal(c.Text(0)) })
	}))
}

func inNormalForm(build func(norm.Form) kernel.Kernel) kernel.Kernel {
	return kernel.Prepared(func(c *kernel.Call) (kernel.Kernel, error) {
		name := c.TextOr(1, []byte("NFC"))
		f, ok := normalForms[strings.ToUpper(string(name))]
		if !ok {
			return nil, errParameter("invalid normalization form: %s", name)
		}
		return build(f), nil
	}, 1)
}
