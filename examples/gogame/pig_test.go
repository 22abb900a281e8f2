package main

import (
	"testing"

	"github.com/parlor/parlor/games/gametest"
)

func TestPig(t *testing.T) {
	gametest.Run(t, pig(), `{"target":20}`, `{"target":2,"turnSeconds":10}`)
}
