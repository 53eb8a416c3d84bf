// Command notices prints the licences of all that is linked into streamsql: Go's own library, each module, the C code
// within modules, and the console's JavaScript. It fails if a module has none.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/exec"
	"strings"
)

const program = "github.com/streamsql/streamsql/cmd/streamsql"

// A linked package is as go list describes it.
type linked struct {
	Dir                string
	CFiles, EmbedFiles []string
	Module             *struct { // nil in the standard library
		Path, Version, Dir string
		Main               bool
	}
}

func main() {
	log.SetFlags(0)
	all, err := collect()
	if err == nil {
		_, err = os.Stdout.Write(all.format())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func collect() (notices, error) {
	goRoot, rootErr := askGo("env", "GOROOT")
	listed, listErr := askGo("list", "-deps", "-json=Dir,CFiles,EmbedFiles,Module", program)
	if err := errors.Join(rootErr, listErr); err != nil {
		return nil, err
	}
	all := notices{}
	for decoder := json.NewDecoder(strings.NewReader(listed)); decoder.More(); {
		var p linked
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if err := all.addPackage(p, goRoot); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func askGo(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Stderr = os.Stderr
	answer, err := cmd.Output()
	return strings.TrimSpace(string(answer)), err
}
