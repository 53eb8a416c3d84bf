package option

import (
	"strings"

	"github.com/streamsql/streamsql/sqlerr"
)

const (
	useBrokers   = "Write brokers = 'host:port'."
	useStartFrom = "Write start_from = 'earliest', 'latest' or a time."
	useOnError   = "Write on_error = 'skip'."
	useRegistry  = "Write format = 'avro' and registry_url."
)

// foreign has the hints for Flink's and RisingWave's options.
var foreign = map[string]string{
	"properties.bootstrap.servers":  useBrokers,
	"properties.bootstrap.server":   useBrokers,
	"properties.group.id":           "Leave it out: offsets are kept with each view, not in a consumer group.",
	"scan.startup.mode":             useStartFrom,
	"scan.startup.timestamp-millis": useStartFrom,
	"scan.startup.timestamp.millis": useStartFrom,
	"json.ignore-parse-errors":      useOnError,
	"csv.ignore-parse-errors":       useOnError,
	"avro-confluent.url":            useRegistry,
	"schema.registry":               useRegistry,
	"csv.field-delimiter":           "Write delimiter.",
	"value.format":                  "Write format.",
	"source.monitor-interval":       "Write follow = true.",
}

// withChoices hints at the choice that is nearest to what was written or, if none is near, at all of them.
func withChoices(err *sqlerr.Error, written string, choices []string) *sqlerr.Error {
	if err = err.Suggest(written, choices); err.Hint != "" || len(choices) == 0 {
		return err
	}
	return err.WithHint("The choices are: %s.", strings.Join(choices, ", "))
}
