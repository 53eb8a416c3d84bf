package record

import "strings"

// FieldsNamed returns the fields that spell a name exactly, or else those that do but for case and spaces around.
func FieldsNamed(names []string, name string) []int {
	var exact, loose []int
	for field, candidate := range names {
		if candidate == name {
			exact = append(exact, field)
		} else if strings.EqualFold(strings.TrimSpace(candidate), name) {
			loose = append(loose, field)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}
