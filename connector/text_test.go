package connector_test

import (
	"testing"

	"github.com/streamsql/streamsql/connector"
)

func TestTextIsReadByLines(t *testing.T) {
	for _, c := range []struct{ options, content, want string }{
		{"format=text", "name\n5\" disk,\t\\N\n {\"a\": 1} ", "name|;5\" disk,\t\\N|; {\"a\": 1} |;"},
		{"format=text", "\xef\xbb\xbf[\r\n\r\n\nb\r\n", "[|;b|;"},
		{"format=text", gzipped("a\nb\n"), "a|;b|;"},
		{"format=text", inUTF16("a\r\nb\r\n"), "a|;b|;"},
		{"format=text", "", ""},
		{"format=text", "a\n\ncaf\xe9\n", "22021...0xe9...line 3"},
		{"format=text", "a\nb\x00\n", "22021...0x00...line 2"},
		{"", "GET \"/\" 200\n", "22P04...format = 'text'"},
		{"", "{\"name\": \"a\"}\npanic\n", "22P04...line 2...on_error = 'skip'"},
	} {
		source := must(open(connector.Files{Dir: writeFiles(t, map[string]string{"f": c.content})}, "path=f "+c.options, items[1:2], 0))
		for _, morselSize := range []int64{1, 7, 1 << 20} {
			if got := read(source, morselSize); !matches(got, c.want) {
				t.Errorf("%q with %q, by %d:\n got %s\nwant %s", c.content, c.options, morselSize, got, c.want)
			}
		}
	}
}
