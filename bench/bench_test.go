package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/parlor/parlor/bench/internal/hostile"
	"github.com/parlor/parlor/bench/internal/load"
)

// binary is PARLOR_BIN, or else built once for all the tests.
var binary = os.Getenv("PARLOR_BIN")

func TestMain(m *testing.M) {
	attackIfOrdered()
	if binary == "" {
		dir, err := os.MkdirTemp("", "parlor-bench-test-")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		s := &suite{root: "..", dir: dir}
		if err := s.build(context.Background(), "."); err != nil {
			panic(err)
		}
		binary = s.bin
	}
	m.Run()
}

func tiny() options {
	return options{seconds: 0.05, scale: 0.004, runs: 1, store: embedded, bin: binary}
}

func runSuite(t *testing.T, o options, names ...string) *suite {
	t.Helper()
	s, err := newSuite(o, names)
	if err == nil {
		err = s.run(t.Context(), io.Discard)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// This comes first because it compiles, which is slow once a run has pinned the process.
func TestProfilesAreWritten(t *testing.T) {
	o := tiny()
	o.bin, o.store, o.profile = "", inMemory, t.TempDir()
	runSuite(t, o, "marbles")
	for _, name := range []string{"marbles.cpu.pprof", "marbles.heap.pprof"} {
		if info, err := os.Stat(filepath.Join(o.profile, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty: %v", name, err)
		}
	}
}

func TestEveryWorkloadRuns(t *testing.T) {
	o := tiny()
	_, err := nodeVersions(t.Context(), "..")
	if o.node = err == nil; !o.node && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if !o.node {
		t.Log("leaving out the relay, which needs Node and `npm ci`")
	}
	s := runSuite(t, o)

	report := s.report()
	if runtime.GOOS == "linux" && len(s.sieges) != len(hostile.Attacks) {
		t.Errorf("attacks are missing:\n%s", report)
	}
	for _, g := range s.sieges {
		if len(g.refusals()) > 0 || g.peakMemory <= 0 || g.peakMemory >= targetMemory || g.attacked.MedianMove <= 0 {
			t.Errorf("%s hurt others, or has no figures:\n%s", g.name, report)
		}
	}
	for _, trial := range s.trials {
		if !strings.Contains(report, "| "+trial.name+" ") || trial.median(connections) < 2 {
			t.Errorf("%s is missing or had no players:\n%s", trial.name, report)
		}
		if moved := trial.median(movesPerSecond) > 0; moved == strings.HasPrefix(trial.name, "idle") {
			t.Errorf("%s: moved is %v", trial.name, moved)
		}
		if runtime.GOOS == "linux" && trial.median(memory) <= 0 {
			t.Errorf("%s has no memory figure:\n%s", trial.name, report)
		}
	}
}

func TestFiguresAreMediansAndRatios(t *testing.T) {
	const ms = time.Millisecond
	perMove := func(cpu ...time.Duration) *trial {
		made := new(trial)
		for _, c := range cpu {
			made.runs = append(made.runs, figuresOf(load.Result{Moves: 1000}, usage{wall: time.Second, server: c}, 0))
		}
		return made
	}
	for want, f := range map[string]finding{
		"20.0": {figure: cpuPerMove, of: perMove(90*ms, 10*ms, 20*ms)},
		"2.50": {figure: cpuPerMove, of: perMove(40*ms, 60*ms), over: perMove(20 * ms)},
		"–":    {figure: cpuPerMove, of: perMove(), over: perMove(20 * ms)},
	} {
		if got := format(f.value()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARefusalFailsTheRun(t *testing.T) {
	for workload, setting := range map[string]string{"closed": "CLASSIC_API=off", "lobby": "PUBLIC_LOBBY=off"} {
		s, err := newSuite(tiny(), []string{workload})
		if err != nil {
			t.Fatal(err)
		}
		s.trials = s.trials[len(s.trials)-1:]
		s.trials[0].env = []string{setting}
		if err := s.run(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "got 4") {
			t.Errorf("%s with %s: want the refusal quoted, got %v", workload, setting, err)
		}
	}
}
