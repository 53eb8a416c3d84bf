package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/streamsql/streamsql/bench/suite"
)

func parseFlags() (o suite.Options, chartPath string, err error) {
	o.Sections, o.Engines = suite.Sections(), suite.Engines()
	listFlag(&o.Sections, "sections", "what to measure, or none, to print what is saved", suite.Sections())
	listFlag(&o.Engines, "engines", "which to measure", suite.Engines())
	listFlag(&o.Queries, "queries", "which to run", suite.Queries())

	var seconds int
	countFlag(&o.Runs, "runs", 2, "runs of each measurement; the best counts")
	countFlag(&seconds, "seconds", 5, "length of a steady load")
	countFlag(&o.Sizes.Events, "events", 5_000_000, "Nexmark events")
	countFlag(&o.Sizes.Short, "short", 2_000_000, "events from which growth is measured")
	countFlag(&o.Sizes.Long, "long", 20_000_000, "events to which growth is measured")
	countFlag(&o.Sizes.Trips, "trips", 2_000_000, "delivery trips")
	countFlag(&o.Sizes.Check, "check", 400_000, "events and trips on which answers are compared")
	countFlag(&o.Sizes.Bids, "bids", 2_000_000, "rows of a COPY")
	countFlag(&o.Sizes.Subscribers, "subscribers", 1000, "subscribers to one view")
	countFlag(&o.Sizes.StateMB, "state-mb", 1280, "state that must spill")
	countFlag(&o.Sizes.ViewMB, "view-mb", 5000, "one COPY, and the view that is restarted")
	flag.Uint64Var(&o.Seed, "seed", 1, "the data's seed")

	pathFlag(&o.Binary, "binary", "the streamsql to measure (default: build it)")
	pathFlag(&o.Dir, "dir", "where data, servers' files and results go (default .bench)")
	pathFlag(&o.Peers, "peers", "where the peers are, or will be installed (default DIR/peers)")
	pathFlag(&o.Results, "results", "the raw measurements, to which a run adds (default DIR/results.jsonl)")
	pathFlag(&chartPath, "chart", "where the chart goes (default DIR/nexmark.svg)")
	if flag.Parse(); flag.NArg() > 0 {
		return o, "", fmt.Errorf("%q is not a flag: see -help", flag.Arg(0))
	}

	o.Duration = time.Duration(seconds) * time.Second
	o.Dir, err = filepath.Abs(cmp.Or(o.Dir, ".bench"))
	o.Peers = cmp.Or(o.Peers, filepath.Join(o.Dir, "peers"))
	o.Results = cmp.Or(o.Results, filepath.Join(o.Dir, "results.jsonl"))
	return o, cmp.Or(chartPath, filepath.Join(o.Dir, "nexmark.svg")), err
}

func listFlag(list *[]string, name, usage string, known []string) {
	flag.Func(name, fmt.Sprintf("%s: a `list` from %s (default: all)", usage, strings.Join(known, ",")), func(text string) error {
		if name == "sections" && text == "none" {
			*list = nil
			return nil
		}
		*list = strings.Split(text, ",")
		for _, item := range *list {
			if !slices.Contains(known, item) {
				return fmt.Errorf("there is no %q", item)
			}
		}
		return nil
	})
}

func countFlag(n *int, name string, value int, usage string) {
	*n = value
	flag.Func(name, fmt.Sprintf("%s (default %d)", usage, value), func(text string) (err error) {
		if *n, err = strconv.Atoi(text); err != nil || *n < 1 {
			return errors.New("not a positive number")
		}
		return nil
	})
}

func pathFlag(path *string, name, usage string) {
	flag.Func(name, usage, func(text string) (err error) {
		*path, err = filepath.Abs(text)
		return err
	})
}
