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

	errTooFast = rooms.Refuse(rooms.RateLimited, "Too many requests; slow down")
)

// weights says how many events the dearer requests count as.
var weights = map[string]int{"get-replay": 10, "list-rooms": 4, "watch-lobby": 4}
