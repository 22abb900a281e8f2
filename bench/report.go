package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// saturated is the share of its core, in percent, above which the generator may set the pace.
const saturated = 90

// report returns the results as Markdown.
func (s *suite) report() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s", s.machine, runtime.Version())
	if s.nodeVersions != "" {
		fmt.Fprintf(&b, ", %s", s.nodeVersions)
	}
	fmt.Fprintf(&b, "; medians with -runs %d -seconds %g -scale %g.\n", s.runs, s.seconds, s.scale)
	if s.profile != "" {
		b.WriteString("The profiler was running, and is part of these costs.\n")
	}

	if len(s.trials) > 0 {
		s.reportTrials(&b)
	}
	if len(s.sieges) > 0 {
		s.reportSieges(&b)
	}
	return b.String()
}

func (s *suite) reportTrials(b *strings.Builder) {
	rows := [][]string{append([]string{"Trial", "Server"}, headings[:]...)}
	for _, t := range s.trials {
		row := []string{t.name, s.serverOf(t), strconv.Itoa(int(t.median(connections)))}
		for f := connections + 1; int(f) < len(headings); f++ {
			row = append(row, format(t.median(f)))
		}
		rows = append(rows, row)
	}
	writeTable(b, rows)

	rows = [][]string{{"Workload", "Finding", "Figure"}}
	for _, w := range s.workloads {
		for _, f := range w.findings {
			rows = append(rows, []string{w.name, f.label, format(f.value())})
		}
	}
	writeTable(b, rows)

	for _, t := range s.trials {
		if t.cores > 1 && s.machine.shares(t.cores) {
			fmt.Fprintf(b, "\nIn %s the server shares a core with the generator, so this machine understates the gain.\n", t.name)
		} else if t.median(generatorBusy) > saturated {
			fmt.Fprintf(b, "\nIn %s on %s the generator's core was full, so the server may be faster than the rate and latencies show.\n", t.name, s.serverOf(t))
		}
	}
}

// format gives three significant digits, or a whole number.
func format(v float64) string {
	if v == 0 || math.IsNaN(v) || math.IsInf(v, 0) {
		return "–"
	}
	return strconv.FormatFloat(v, 'f', min(3, max(0, 2-int(math.Floor(math.Log10(math.Abs(v)))))), 64)
}

// writeTable takes two columns of text and then numbers, under a row of
// headings. It pads them to read well in a terminal too.
func writeTable(b *strings.Builder, rows [][]string) {
	const textColumns = 2
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	rule := make([]string, len(widths))
	for i, width := range widths {
		if i < textColumns {
			rule[i], widths[i] = strings.Repeat("-", width), -width
		} else {
			rule[i] = strings.Repeat("-", width-1) + ":"
		}
	}
	b.WriteString("\n")
	for _, row := range slices.Insert(rows, 1, rule) {
		for i, cell := range row {
			fmt.Fprintf(b, "| %*s ", widths[i], cell)
		}
		b.WriteString("|\n")
	}
}
