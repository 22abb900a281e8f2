package main

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/parlor/parlor/bench/internal/load"
)

// scriptWorkload plays one tic-tac-toe as a script and, if it is installed, on
// boardgame.io's server.
func scriptWorkload(rooms int) workload {
	gomod, _ := output(exec.Command("go", "env", "GOMOD")) // the suite reports this failure when it runs
	dir := filepath.Join(filepath.Dir(gomod), "bench", "boardgameio")
	scripted := &trial{
		name: "script",
		load: load.Closed(rooms, load.ScriptedTicTacToe()),
		env:  []string{"GAMES_DIR=" + filepath.Join(dir, "games")},
	}
	w := workload{
		name:     "script",
		about:    fmt.Sprintf("%d rooms of scripted tic-tac-toe; after npm install in bench/boardgameio, on boardgame.io too", rooms),
		findings: []finding{{"CPU a move, µs", cpuPerMove, scripted, nil}},
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		return w
	}
	// Node runs an import before the relay, and this one serves until it is killed.
	server := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, "server.js"))}
	peer := &trial{
		name: "boardgame.io",
		load: load.Closed(rooms, load.BoardgameIO()),
		node: true,
		env:  []string{"NODE_ENV=production", "NODE_OPTIONS=--import=" + server.String()},
	}
	w.findings = append(w.findings, finding{"CPU a move, boardgame.io over Parlor", cpuPerMove, peer, scripted})
	return w
}
