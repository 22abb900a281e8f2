// Parlor is a Socket.IO-compatible room server for turn-based games.
// Run it with --help for its commands and settings.
package main

import (
	"os"

	"github.com/parlor/parlor/internal/cli"
)

// version is stamped into releases by the linker.
var version string

func main() { os.Exit(cli.Main(version)) }
