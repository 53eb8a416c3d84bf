package report

import (
	_ "embed" // for the template
	"math"
	"strings"
	"text/template"

	"github.com/streamsql/streamsql/bench/dataset"
	"github.com/streamsql/streamsql/bench/result"
	"github.com/streamsql/streamsql/bench/workload"
)

//go:embed chart.svg.tmpl
var chartSource string

var chartTemplate = template.Must(template.New("chart").Parse(chartSource))

// The plot's frame, in pixels. The template draws the titles around it.
const (
	plotLeft, plotWidth = 60, 820
	plotTop, plotHeight = 70, 260
	barShare            = 0.26 // of a query's width
	maxGridLines        = 6
)

// The colours are from Okabe and Ito's palette, which colour-blind readers can tell apart.
var charted = []struct{ engine, colour string }{{result.Streamsql, "#0072b2"}, {result.DuckDB, "#e69f00"}, {result.Flink, "#cc79a7"}}

// A mark is a bar, a label or both.
type mark struct {
	X, Y, Width, Height float64
	Text, Colour        string
}

type chart struct {
	Events                      string
	Bars, Queries, Grid, Legend []mark
}

// Chart draws Nexmark's times from CSV as SVG, or returns "" if there are none.
func (r Report) Chart() (string, error) {
	c := chart{Events: count(r.Sizes.Events)}
	longest := 0.0
	width := float64(plotWidth) / float64(len(workload.Nexmark.Queries))
	for q, query := range workload.Nexmark.Queries {
		middle := plotLeft + (float64(q)+0.5)*width
		c.Queries = append(c.Queries, mark{X: middle, Text: query})
		for e, bar := range charted {
			if figure, ok := r.nexmark(dataset.CSV, bar.engine)(query); ok {
				longest = max(longest, figure.Value)
				c.Bars = append(c.Bars, mark{
					X: middle + (float64(e)-float64(len(charted))/2)*barShare*width, Width: barShare * width, Height: figure.Value,
					Text: query + ", " + bar.engine + ": " + figure.String(), Colour: bar.colour,
				})
			}
		}
	}
	if longest == 0 {
		return "", nil
	}
	c.scale(longest)
	for e, bar := range charted {
		c.Legend = append(c.Legend, mark{X: plotLeft + plotWidth - 100*float64(len(charted)-e), Text: bar.engine, Colour: bar.colour})
	}
	var svg strings.Builder
	err := chartTemplate.Execute(&svg, c)
	return svg.String(), err
}

// scale turns the bars' seconds into pixels, and rules the plot at round numbers.
func (c *chart) scale(longest float64) {
	step := roundUp(longest / maxGridLines)
	lines := math.Ceil(longest / step)
	y := func(seconds float64) float64 { return plotTop + plotHeight*(1-seconds/(lines*step)) }
	for i := range int(lines) + 1 {
		seconds := float64(i) * step
		c.Grid = append(c.Grid, mark{X: plotLeft, Y: y(seconds), Width: plotWidth, Text: result.Number(seconds)})
	}
	for i, bar := range c.Bars {
		c.Bars[i].Y, c.Bars[i].Height = y(bar.Height), y(0)-y(bar.Height)
	}
}

// roundUp returns the next of 1, 2 or 5 times a power of ten.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*power >= x {
			return digit * power
		}
	}
	return 10 * power
}
