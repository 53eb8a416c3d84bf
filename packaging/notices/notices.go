package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	licenceName = regexp.MustCompile(`(?i)licen[cs]e|copying|copyright|notice|patents`)
	cComment    = regexp.MustCompile(`(?s)/\*.*?\*/`)
	grant       = regexp.MustCompile(`Redistribution and use|Permission (is hereby granted|to use)`)
)

// notices has each text once, with the files in which it stands.
type notices map[string][]string

// A component is a module, or Go itself.
type component struct{ name, root string }

func (n notices) addPackage(p linked, goRoot string) error {
	if p.Module == nil {
		return n.addLicences(component{"Go", goRoot}, p.Dir)
	}
	if p.Module.Main {
		return n.addOwn(component{"streamsql", p.Module.Dir}, p)
	}
	c := component{p.Module.Path + " " + p.Module.Version, p.Module.Dir}
	if len(p.CFiles) > 0 {
		if err := n.addGrantsInC(c, p.Dir); err != nil {
			return err
		}
	}
	return n.addLicences(c, p.Dir)
}

// addLicences takes those of a directory, and of each above it in its component.
func (n notices) addLicences(c component, dir string) error {
	total := 0
	for ; strings.HasPrefix(dir, c.root); dir = filepath.Dir(dir) {
		found, err := n.addFilesOf(c, dir)
		if err != nil {
			return err
		}
		total += found
	}
	if total == 0 {
		return fmt.Errorf("%s has no licence in %s", c.name, c.root)
	}
	return nil
}

// addOwn takes the licences that stand beside what a package of ours embeds.
func (n notices) addOwn(c component, p linked) error {
	for _, embedded := range p.EmbedFiles {
		if _, err := n.addFilesOf(c, filepath.Dir(filepath.Join(p.Dir, embedded))); err != nil {
			return err
		}
	}
	return nil
}

func (n notices) addFilesOf(c component, dir string) (found int, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || filepath.Ext(name) == ".go" || !licenceName.MatchString(name) {
			continue
		}
		path := filepath.Join(dir, name)
		text, err := os.ReadFile(path)
		if err != nil {
			return 0, err
		}
		n.add(c, path, string(text))
		found++
	}
	return found, err
}

// addGrantsInC takes licences from comments, where C files that a module copied from elsewhere have theirs.
func (n notices) addGrantsInC(c component, dir string) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if extension := filepath.Ext(path); err != nil || extension != ".c" && extension != ".h" {
			return err
		}
		source, err := os.ReadFile(path)
		for _, comment := range cComment.FindAllString(string(source), -1) {
			if grant.MatchString(comment) {
				n.add(c, path, comment)
			}
		}
		return err
	})
}

func (n notices) add(c component, path, text string) {
	holder := c.name + ": " + strings.TrimPrefix(path, c.root+"/")
	if text = strings.Trim(text, "\n"); !slices.Contains(n[text], holder) {
		n[text] = append(n[text], holder)
	}
}

func (n notices) format() []byte {
	out := []byte("streamsql includes the work of others, under these terms.\n")
	rule := strings.Repeat("=", 80)
	byHolder := func(a, b string) int { return cmp.Or(slices.Compare(n[a], n[b]), cmp.Compare(a, b)) }
	for _, text := range slices.SortedFunc(maps.Keys(n), byHolder) {
		out = fmt.Appendf(out, "\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, strings.Join(n[text], "\n"), text)
	}
	return out
}
