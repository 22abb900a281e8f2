// Gogame is a Parlor server with one more game, written in Go. It takes the same
// settings as the parlor program. Start it from this folder with `go run .`
package main

import (
	"example.com/gogame/pig"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/server"
)

func main() {
	server.Main(server.Config{Games: []games.Game{pig.New()}})
}
