package datetime

import "testing"

// hotPaths are the calls that run once a row.
func hotPaths() map[string]func() {
	plain, zoned := []byte("2024-01-01 00:00:01.123"), []byte("2024-01-01T00:00:01.123456+00")
	instant, buffer := must(ParseTimestamp(plain)), make([]byte, 0, 64)
	berlin := must(LoadZone("Europe/Berlin"))
	hour, month := must(NewExtractor("hour", TimestampType, nil)), must(NewTruncator("month", TimestampTZType, berlin))
	pattern := CompilePattern("YYYY-MM-DD")
	return map[string]func(){
		"parse":          func() { _, _ = ParseTimestamp(plain) },
		"parse offset":   func() { _, _ = ParseTimestampTZ(zoned, UTC) },
		"parse in zone":  func() { _, _ = ParseTimestampTZ(plain, berlin) },
		"format":         func() { AppendTimestamp(buffer, instant) },
		"format in zone": func() { AppendTimestampTZ(buffer, instant, berlin) },
		"extract":        func() { hour.Scaled(instant) },
		"truncate":       func() { _, _ = month.Timestamp(instant) },
		"to_char":        func() { pattern.AppendTimestamp(buffer, instant, nil) },
		"add":            func() { _, _ = AddInterval(instant, Interval{Micros: 5}, nil) },
	}
}

func TestHotPathsDoNotAllocate(t *testing.T) {
	for name, call := range hotPaths() {
		if n := testing.AllocsPerRun(10, call); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}

func BenchmarkHotPaths(b *testing.B) {
	for name, call := range hotPaths() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				call()
			}
		})
	}
}
