package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	codeSpan   = regexp.MustCompile("`[^`\n]*`")
	notInSlugs = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func markdownIn(t *testing.T, dirs ...string) (pages []string) {
	for _, dir := range dirs {
		found, err := filepath.Glob(filepath.Join("..", dir, "*.md"))
		if err != nil || len(found) == 0 {
			t.Fatalf("no pages were found in %s: %v", dir, err)
		}
		pages = append(pages, found...)
	}
	return pages
}

// prose is a page without its code blocks.
func prose(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	must(t, err)
	return fence.ReplaceAllString(string(text), "")
}

// hasAnchor names headings as GitHub does.
func hasAnchor(text, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(text, -1), func(h []string) bool {
		return anchor == strings.ReplaceAll(notInSlugs.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
	})
}

func TestManualLinksResolve(t *testing.T) {
	for _, page := range markdownIn(t, ".", "docs", "examples") {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			target := page
			path, anchor, _ := strings.Cut(match[1], "#")
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if anchor != "" && !hasAnchor(prose(t, target), anchor) {
				t.Errorf("%s links to %s, which is no heading", page, match[1])
			}
		}
	}
}

func TestManualIndexHasEveryPage(t *testing.T) {
	index := prose(t, "../docs/README.md")
	for _, page := range markdownIn(t, "docs") {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(index, "]("+name+")") {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}
