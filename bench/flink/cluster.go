// Package flink times jobs on a standing Apache Flink cluster of one job manager and one task manager.
package flink

import (
	"bufio"
	"context"
	_ "embed" // for the client's source
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/streamsql/streamsql/bench/process"
)

//go:embed Submit.java
var clientSource []byte

// A Cluster runs one job at a time.
type Cluster struct {
	prefix, home, work string
	config             config
	servers            []*process.Server

	client  *exec.Cmd
	scripts io.Writer
	jobIDs  *bufio.Scanner
}

// Start starts the Flink that is installed in prefix, with its files in a new directory under scratch.
func Start(ctx context.Context, prefix, scratch string) (*Cluster, error) {
	homes, err := filepath.Glob(filepath.Join(prefix, "lib/python3*/site-packages/pyflink"))
	if len(homes) == 0 {
		return nil, errors.Join(fmt.Errorf("%s has no Flink", prefix), err)
	}
	c := &Cluster{prefix: prefix, home: homes[0]}
	if c.work, err = os.MkdirTemp(scratch, "flink-"); err != nil {
		return nil, err
	}
	if err := c.start(ctx); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.config, err = writeConfig(c.home, c.work); err != nil {
		return err
	}
	for _, name := range []string{"jobmanager", "taskmanager"} {
		// The scripts exec the JVM, so killing the process kills that.
		cmd := c.command(ctx, filepath.Join(c.home, "bin", name+".sh"), "start-foreground")
		server, err := process.Start(cmd, filepath.Join(c.work, name+".out"))
		if err != nil {
			return err
		}
		c.servers = append(c.servers, server)
	}
	if err := c.startClient(ctx); err != nil {
		return err
	}
	if err := c.servers[0].Await("Rest endpoint listening"); err != nil {
		return err
	}
	return c.servers[1].Await("Successful registration")
}

func (c *Cluster) startClient(ctx context.Context) error {
	source := filepath.Join(c.work, "Submit.java")
	cmd := c.command(ctx, slices.Concat([]string{filepath.Join(c.javaDir(), "java")}, c.config.moduleOptions,
		[]string{"-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + c.work, "-cp", filepath.Join(c.home, "lib/*"), source})...)
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, os.WriteFile(source, clientSource, 0o644)); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.client, c.scripts, c.jobIDs = cmd, stdin, bufio.NewScanner(stdout)
	return nil
}

func (c *Cluster) javaDir() string { return filepath.Join(c.prefix, "lib/jvm/bin") }

func (c *Cluster) command(ctx context.Context, words ...string) *exec.Cmd {
	cmd := process.Command(ctx, words...)
	cmd.Env = append(os.Environ(), "FLINK_CONF_DIR="+c.config.dir, "JAVA_HOME=", "PATH="+c.javaDir()+":"+os.Getenv("PATH"))
	return cmd
}

// Stop kills the cluster and removes its files.
func (c *Cluster) Stop() {
	if c.client != nil {
		_ = c.client.Process.Kill()
		_ = c.client.Wait()
	}
	for _, server := range c.servers {
		server.Stop(os.Kill)
	}
	_ = os.RemoveAll(c.work)
}
