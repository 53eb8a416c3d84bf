package flink

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/streamsql/streamsql/bench/process"
)

// tuning is what makes Flink fastest on these jobs, with checkpoints on.
const tuning = `
env.java.opts.taskmanager: -XX:+UseParallelGC
jobmanager.memory.process.size: 1600m
taskmanager.memory.task.heap.size: 8g
taskmanager.memory.managed.size: 2g
taskmanager.memory.network.max: 256m
execution.target: remote
execution.runtime-mode: streaming
restart-strategy.type: none
pipeline.object-reuse: true
state.backend.type: hashmap
execution.checkpointing.interval: 10s
execution.checkpointing.incremental: true
table.local-time-zone: UTC
table.exec.mini-batch.enabled: true
table.exec.mini-batch.allow-latency: 2s
table.exec.mini-batch.size: 50000
table.optimizer.agg-phase-strategy: TWO_PHASE
web.submit.enable: false
`

var (
	hostKeys = strings.Fields("jobmanager.bind-host jobmanager.rpc.address taskmanager.bind-host taskmanager.host rest.bind-address rest.address")
	portKeys = strings.Fields("rest.port jobmanager.rpc.port blob.server.port taskmanager.rpc.port taskmanager.data.port")
	dirKeys  = strings.Fields("io.tmp.dirs web.tmpdir env.pid.dir env.log.dir")
	coreKeys = strings.Fields("taskmanager.numberOfTaskSlots parallelism.default")

	moduleOption = regexp.MustCompile(`--add-(opens|exports)=\S+`)
)

// A config is a directory of settings for a cluster that listens on loopback alone.
type config struct {
	dir           string
	restPort      int
	moduleOptions []string // what every JVM of Flink's needs
}

func writeConfig(home, work string) (config, error) {
	c := config{dir: filepath.Join(work, "conf")}
	if err := os.CopyFS(c.dir, os.DirFS(filepath.Join(home, "conf"))); err != nil {
		return c, err
	}
	file := filepath.Join(c.dir, "config.yaml")
	defaults, err := os.ReadFile(file)
	if err != nil {
		return c, err
	}
	ports, err := process.FreePorts(len(portKeys))
	if err != nil {
		return c, err
	}
	c.restPort, c.moduleOptions = ports[0], moduleOption.FindAllString(string(defaults), -1)

	text := []byte(tuning)
	set := func(value any, keys ...string) {
		for _, key := range keys {
			text = fmt.Appendf(text, "%s: %v\n", key, value)
		}
	}
	for i, key := range portKeys {
		set(ports[i], key)
	}
	set(process.Loopback, hostKeys...)
	set(work, dirKeys...)
	set(process.Cores, coreKeys...)
	set("file://"+filepath.Join(work, "checkpoints"), "execution.checkpointing.dir")
	set(strings.Join(c.moduleOptions, " "), "env.java.opts.all")
	return c, os.WriteFile(file, text, 0o644)
}
