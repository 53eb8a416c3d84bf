package flink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/streamsql/streamsql/bench/process"
	"github.com/streamsql/streamsql/bench/workload"
)

const pollInterval = 250 * time.Millisecond

// Time runs a job into a sink. Its time is from running to finished, which leaves out the JVM's start and planning,
// and takes in the last checkpoint. There is no figure for memory, which follows the heap's size.
func (c *Cluster) Time(ctx context.Context, job workload.Job) (process.Cost, error) {
	out := filepath.Join(c.work, "out")
	defer os.RemoveAll(out)
	sink := "WITH ('connector' = 'blackhole')"
	if columns := job.PartitionBy(); columns != "" {
		sink = fmt.Sprintf("PARTITIONED BY (%s) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv')", columns, workload.Escape(out))
	}
	if err := c.awaitSlots(ctx); err != nil {
		return process.Cost{}, err
	}
	schema, query := job.SQL("flink")
	id, err := c.submit(fmt.Sprintf("%s;\nCREATE TABLE sink %s AS\n%s", schema, sink, query))
	if err == nil {
		err = c.awaitEnd(ctx, id)
	}
	if err != nil {
		return process.Cost{}, err
	}
	var details struct{ Timestamps map[string]int64 }
	err = c.get(ctx, "jobs/"+id, &details)
	return process.Cost{Wall: time.Duration(details.Timestamps["FINISHED"]-details.Timestamps["RUNNING"]) * time.Millisecond}, err
}

// awaitSlots is needed because a finished job frees its slots late, and a job that finds none fails.
func (c *Cluster) awaitSlots(ctx context.Context) error {
	var overview struct {
		Free int `json:"slots-available"`
	}
	return c.poll(ctx, "overview", &overview, func() bool { return overview.Free == process.Cores })
}

func (c *Cluster) submit(script string) (id string, err error) {
	file := filepath.Join(c.work, "job.sql")
	if err := os.WriteFile(file, []byte(script), 0o644); err != nil {
		return "", err
	}
	if _, err := fmt.Fprintln(c.scripts, file); err != nil || !c.jobIDs.Scan() {
		return "", errors.Join(errors.New("the job was not submitted"), err)
	}
	return c.jobIDs.Text(), nil
}

func (c *Cluster) awaitEnd(ctx context.Context, id string) error {
	var job struct{ Status string }
	err := c.poll(ctx, "jobs/"+id+"/status", &job, func() bool { return job.Status == "FINISHED" || job.Status == "FAILED" })
	if err != nil || job.Status == "FINISHED" {
		return err
	}
	var failure struct {
		ExceptionHistory struct{ Entries []struct{ Stacktrace string } }
	}
	err = c.get(ctx, "jobs/"+id+"/exceptions", &failure)
	return errors.Join(fmt.Errorf("the job failed: %v", failure.ExceptionHistory.Entries), err)
}

// poll reads a resource into a value until done.
func (c *Cluster) poll(ctx context.Context, path string, value any, done func() bool) error {
	for ; ; time.Sleep(pollInterval) {
		for _, server := range c.servers {
			if err := server.Alive(); err != nil {
				return err
			}
		}
		if err := c.get(ctx, path, value); err != nil || done() {
			return err
		}
	}
}

func (c *Cluster) get(ctx context.Context, path string, value any) error {
	url := fmt.Sprintf("http://%s:%d/%s", process.Loopback, c.config.restPort, path)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(value)
}
