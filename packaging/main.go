// Command packaging builds a release for this machine's architecture: an archive, a Debian package and their checksums.
//
// Run it from the root of a clone. It needs git, tar, dpkg-deb and dpkg-shlibdeps.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
)

// validVersion is what both Debian and a file's name take.
var validVersion = regexp.MustCompile(`^[0-9][0-9A-Za-z.+~]*$`)

type release struct {
	version, maintainer string
	out                 string // takes the results
	work                string // is removed afterwards
}

func main() {
	log.SetFlags(0)
	var r release
	flag.StringVar(&r.version, "version", "", "such as 1.2.0 or 1.2.0~rc1 (default: from the last commit's time and hash)")
	flag.StringVar(&r.maintainer, "maintainer", "The streamsql project <packages@streamsql.example>", "the Debian package's contact")
	flag.StringVar(&r.out, "out", "dist", "the directory for the results")
	flag.Parse()
	syscall.Umask(0o022) // the modes of new files go into the packages
	if err := r.build(); err != nil {
		log.Fatal(err)
	}
}

func (r *release) build() (err error) {
	if r.version == "" {
		if r.version, err = output("", "git", "log", "-1", "--format=format:0.0.0+git%ct.%h"); err != nil {
			return err
		}
	}
	if !validVersion.MatchString(r.version) {
		return fmt.Errorf("-version must start with a digit and have only letters, digits and .+~, not %q", r.version)
	}
	if r.work, err = os.MkdirTemp("", "streamsql-release-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.work)) }()

	name := fmt.Sprintf("streamsql_%s_%s_%s", r.version, runtime.GOOS, runtime.GOARCH)
	contents, archive := filepath.Join(r.work, name), name+".tar.gz"
	if err := errors.Join(os.MkdirAll(r.out, 0o755), r.gather(contents)); err != nil {
		return err
	}
	if _, err := output("", "tar", "-czf", filepath.Join(r.out, archive), "--owner=root:0", "--group=root:0", "--sort=name", "-C", r.work, name); err != nil {
		return err
	}
	deb, err := r.buildDebian(contents)
	if err != nil {
		return err
	}
	sums, err := output(r.out, "sha256sum", archive, deb)
	if err != nil {
		return err
	}
	fmt.Print(sums)
	return write(filepath.Join(r.out, "SHA256SUMS"), sums)
}

// gather fills a directory with what the archive holds.
func (r *release) gather(dir string) error {
	program := filepath.Join(dir, "streamsql")
	if _, err := output("", "go", "build", "-trimpath", "-ldflags=-s -w -X main.version="+r.version, "-o", program, "./cmd/streamsql"); err != nil {
		return err
	}
	_, err := output("", "cp", "-R", "--no-preserve=mode", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "docs", "examples", dir)
	err = errors.Join(err, capture(filepath.Join(dir, "NOTICES"), "go", "run", "./packaging/notices"))
	for shell := range completionPaths {
		err = errors.Join(err, capture(filepath.Join(dir, "completions", "streamsql."+shell), program, "completion", shell))
	}
	return err
}

// output runs a command in a directory, and returns what it prints.
func output(dir, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return string(printed), nil
}

// capture saves what a command prints.
func capture(path, name string, args ...string) error {
	text, err := output("", name, args...)
	if err != nil {
		return err
	}
	return write(path, text)
}

func write(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}
