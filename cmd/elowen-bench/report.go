package main

import (
	"fmt"
	"io"
	"runtime"
)

// figure is one row of the report. Lower is better.
type figure struct {
	name  string
	value float64
	unit  string
	// target is the highest value that meets it, or zero for none.
	target float64
	detail string
}

type report struct {
	hardware, server string
	figures          []figure
}

func (r report) print(out io.Writer) {
	fmt.Fprintf(out, "%s; %s; %s.\n\n", r.hardware, r.server, runtime.Version())
	fmt.Fprint(out, "| Figure | Measured | Target | Result | Detail |\n| --- | --- | --- | --- | --- |\n")
	for _, f := range r.figures {
		var target, result string
		if f.target > 0 {
			target, result = rounded(f.target)+" "+f.unit, "met"
			if f.value > f.target {
				result = "**missed**"
			}
		}
		fmt.Fprintf(out, "| %s | %s %s | %s | %s | %s |\n", f.name, rounded(f.value), f.unit, target, result, f.detail)
	}
}

// rounded keeps three significant digits, and all of a larger whole number.
func rounded(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func mebibytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }
