package pig

import (
	"testing"

	"github.com/parlor/parlor/games/gametest"
)

func TestPig(t *testing.T) {
	gametest.Run(t, New(), `{"target":20}`, `{"target":2,"turnSeconds":10}`)
}
