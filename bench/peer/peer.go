// Package peer installs the programs that streamsql is measured beside, from conda-forge.
package peer

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/streamsql/streamsql/bench/process"
)

// An Environment is some packages that share a directory.
type Environment struct {
	name     string
	packages []string
	proof    string // a program that is there once they are installed
}

// The environments.
var (
	Flink     = Environment{"flink", []string{"apache-flink=2.1.0", "openjdk=17"}, "java"}
	Databases = Environment{"pg", []string{"postgresql=18", "duckdb-cli=1.5.1"}, "duckdb"}
)

// Install returns the environment's directory under root, which it fills with micromamba if need be.
func (e Environment) Install(ctx context.Context, root string) (string, error) {
	prefix := filepath.Join(root, e.name)
	if _, err := os.Stat(filepath.Join(prefix, "bin", e.proof)); err == nil {
		return prefix, nil
	}
	log.Printf("installing %v in %s", e.packages, prefix)
	create := []string{"micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge"}
	if _, err := process.Run(process.Command(ctx, append(create, e.packages...)...)); err != nil {
		return "", fmt.Errorf("installing %v: %w", e.packages, err)
	}
	return prefix, nil
}
