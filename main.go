// Parlor is a Socket.IO-compatible room server for turn-based games.
// Run it with --help for its commands and settings.
package main

import (
	"embed"
	"os"

	"github.com/parlor/parlor/internal/cli"
)

// version is stamped into releases by the linker.
var version string

// types is what `parlor game new` writes beside a game. Only a package here can embed it.
//
//go:embed types/files.d.ts types/game.d.ts types/parlor.d.ts
var types embed.FS

func main() { os.Exit(cli.Main(version, types)) }
