package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/parlor/parlor/bench/internal/load"
)

// benchGames is the GAMES_DIR of the trials that play a script.
var benchGames = map[string]string{"": "bench/games"}

// scriptWorkload plays one tic-tac-toe as a script and, if it is installed, on
// boardgame.io's server.
func scriptWorkload(rooms int) workload {
	scripted := &trial{name: "script", load: load.Closed(rooms, load.ScriptedTicTacToe()), games: benchGames}
	w := workload{
		name:     "script",
		about:    fmt.Sprintf("%d rooms of scripted tic-tac-toe; after npm install in bench/boardgameio, on boardgame.io too", rooms),
		findings: []finding{{"CPU a move, µs", cpuPerMove, scripted, nil}},
	}
	gomod, _ := output(exec.Command("go", "env", "GOMOD")) // the suite reports this failure when it runs
	if _, err := os.Stat(filepath.Join(filepath.Dir(gomod), "bench", "boardgameio", "node_modules")); err != nil {
		return w
	}
	peer := &trial{
		name: "boardgame.io",
		load: load.Closed(rooms, load.BoardgameIO()),
		node: "bench/boardgameio/server.js",
		env:  []string{"NODE_ENV=production"},
	}
	w.findings = append(w.findings, finding{"CPU a move, boardgame.io over Parlor", cpuPerMove, peer, scripted})
	return w
}

// signalsWorkload sets a signal to seven others beside a move of the given trial.
func signalsWorkload(rooms int, moves *trial) workload {
	signals := &trial{name: "signals", load: load.Closed(rooms, load.Signals()), games: benchGames}
	return workload{"signals", fmt.Sprintf("%d rooms of eight, who signal as fast as they can", rooms), []finding{
		{"CPU a signal, over a native move", cpuPerMove, signals, moves},
	}}
}

// gamesWorkload sets a server with games that nobody plays beside one with none.
func gamesWorkload(count int) workload {
	none := &trial{name: "idle-no-games", load: load.Idle(1)}
	loaded := &trial{name: "idle-games", load: none.load, games: map[string]string{}}
	for i := range count {
		loaded.games[fmt.Sprint("lowball", i)] = "examples/plugins/lowball"
	}
	return workload{"games", fmt.Sprintf("%d copies of Lowball that nobody plays", count), []finding{
		{"RSS MiB with no scripts", memory, none, nil},
		{"RSS MiB with them", memory, loaded, nil},
	}}
}

// installGames fills the default GAMES_DIR of a server that will run in dir.
func (s *suite) installGames(t *trial, dir string) error {
	for name, source := range t.games {
		if err := os.CopyFS(filepath.Join(dir, "plugins", name), os.DirFS(filepath.Join(s.root, source))); err != nil {
			return err
		}
	}
	return nil
}
