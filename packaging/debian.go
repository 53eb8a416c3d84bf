package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// completionPaths says where each shell looks for a package's completions.
var completionPaths = map[string]string{
	"bash": "usr/share/bash-completion/completions/streamsql",
	"fish": "usr/share/fish/vendor_completions.d/streamsql.fish",
	"zsh":  "usr/share/zsh/vendor-completions/_streamsql",
}

const (
	programPath = "usr/bin/streamsql"
	manualPath  = "usr/share/doc/streamsql"

	controlFormat = `Package: streamsql
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %s
Depends: adduser, %s
Recommends: ca-certificates, postgresql-client
Section: database
Priority: optional
Description: streaming SQL engine that speaks PostgreSQL
 It runs windows, joins and materialized views over streams and tables, gives
 PostgreSQL's answers, and loses nothing in a crash. Clients are psql and any
 PostgreSQL driver.
`
	changelogFormat = "streamsql (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md for upgrade steps.\n\n -- %s  %s\n"

	copyright = `Copyright 2027 the streamsql authors.

streamsql is under the Apache License, Version 2.0, which is in
/usr/share/common-licenses/Apache-2.0. The file NOTICES, beside this one,
has the copyrights and licences of all else that the program includes.
`
)

// buildDebian uses up the archive's contents, and returns the name of the package.
func (r *release) buildDebian(contents string) (string, error) {
	root := filepath.Join(r.work, "root")
	if err := r.layOut(root, contents); err != nil {
		return "", err
	}
	architecture, err := output("", "dpkg", "--print-architecture")
	if err != nil {
		return "", err
	}
	architecture = strings.TrimSpace(architecture)
	if err := r.describe(root, architecture); err != nil {
		return "", err
	}
	name := fmt.Sprintf("streamsql_%s_%s.deb", r.version, architecture)
	_, err = output("", "dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, filepath.Join(r.out, name))
	return name, err
}

// layOut puts each file where it is to be installed.
func (r *release) layOut(root, contents string) error {
	move := func(from, to string) error {
		to = filepath.Join(root, to)
		return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.Rename(filepath.Join(contents, from), to))
	}
	err := errors.Join(os.CopyFS(root, os.DirFS("packaging/debian")), move("streamsql", programPath))
	for shell, path := range completionPaths {
		err = errors.Join(err, move("completions/streamsql."+shell, path))
	}
	changelog := filepath.Join(root, manualPath, "changelog")
	err = errors.Join(err,
		os.Remove(filepath.Join(contents, "completions")),
		move(".", manualPath),
		write(filepath.Join(root, manualPath, "copyright"), copyright),
		write(changelog, fmt.Sprintf(changelogFormat, r.version, r.maintainer, time.Now().UTC().Format(time.RFC1123Z))))
	if err == nil {
		_, err = output("", "gzip", "-9n", changelog)
	}
	return err
}

// describe writes the control file, and the checksums that dpkg --verify reads.
func (r *release) describe(root, architecture string) error {
	// dpkg-shlibdeps wants to be in a source package, but needs nothing from it.
	if err := write(filepath.Join(r.work, "debian/control"), ""); err != nil {
		return err
	}
	libraries, librariesErr := output(r.work, "dpkg-shlibdeps", "-O", filepath.Join(root, programPath))
	usage, usageErr := output(root, "du", "-sk", "--apparent-size")
	sums, sumsErr := output(root, "find", "lib", "usr", "-type", "f", "-exec", "md5sum", "{}", "+")
	if err := errors.Join(librariesErr, usageErr, sumsErr); err != nil {
		return err
	}
	control := fmt.Sprintf(controlFormat, r.version, architecture, r.maintainer, strings.Fields(usage)[0],
		strings.TrimSpace(strings.TrimPrefix(libraries, "shlibs:Depends=")))
	return errors.Join(write(filepath.Join(root, "DEBIAN/control"), control), write(filepath.Join(root, "DEBIAN/md5sums"), sums))
}
