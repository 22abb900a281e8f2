package native

import (
	"time"

	"github.com/parlor/parlor/internal/throttle"
	"github.com/parlor/parlor/rooms"
)

var (
	// eventRate is for one connection. The burst holds a whole round of words.
	eventRate = throttle.Rate{Burst: 400, Every: 20 * time.Millisecond}
	// connectRate is for one address. A connection may be reused for any number
	// of Socket.IO connects, each of which would begin with full buckets.
	connectRate = throttle.Rate{Burst: 2000, Every: 20 * time.Millisecond}

	// ignoreRate is how often a connection may be told to slow down before it is closed.
	ignoreRate = throttle.Rate{Burst: 1000, Every: 20 * time.Millisecond}

	errTooFast = rooms.Refuse(rooms.RateLimited, "Too many requests; slow down")
	errUnread  = rooms.Refuse(rooms.RateLimited, "Too much is waiting to be read; ask again shortly")
)

const (
	replayBytes    = 2 << 20 // about the largest reply
	replayPatience = 2 * time.Second
)

// weigh returns how many events a request counts as. Signals have a rate of their own.
func weigh(event string) int {
	switch event {
	case "get-replay":
		return 10
	case "list-games", "list-rooms", "my-rooms", "my-matches", "watch-lobby":
		return 4
	case "signal":
		return 0
	}
	return 1
}
