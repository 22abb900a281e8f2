package rooms

import (
	"net/netip"
	"time"
	"unicode/utf8"

	"github.com/parlor/parlor/internal/throttle"
)

// Sizes that always hold.
const (
	maxIDLength       = 64 // characters, of a room id or a move id
	maxNameLength     = 32
	maxChatLength     = 500
	maxPasswordLength = 128
	minTokenLength    = 16
	maxTokenLength    = 128
	maxMoveBytes      = 8 << 10
	maxSpectators     = 2000 // in a room, on one node
)

// Limits that Config.NoRateLimits lifts.
const (
	maxRoomsPerClient  = 100
	maxRoomsPerAddress = 2000
)

// A quota limits an action both for a connection and for its address. The
// address has room for a class of 40, and the connection's smaller share keeps
// one runaway client from using that up.
type quota int

const (
	creating  quota = iota
	guessing        // refusals that tell a stranger something about a room
	unlocking       // passwords checked, right or wrong: each is slow, and others queue behind it
	chatting
	quotaCount
)

var quotaRates = [quotaCount]struct {
	client, address throttle.Rate
	refusal         string
}{
	creating: {
		throttle.Rate{Burst: 30, Every: 2 * time.Second}, throttle.Rate{Burst: 100, Every: time.Second},
		"Too many new rooms; wait a moment",
	},
	guessing: {
		throttle.Rate{Burst: 30, Every: 4 * time.Second}, throttle.Rate{Burst: 100, Every: 2 * time.Second},
		"Too many wrong room ids or passwords; wait a moment",
	},
	unlocking: {
		throttle.Rate{Burst: 10, Every: 2 * time.Second}, throttle.Rate{Burst: 200, Every: 200 * time.Millisecond},
		"Too many passwords; wait a moment",
	},
	chatting: {
		throttle.Rate{Burst: 20, Every: time.Second}, throttle.Rate{Burst: 200, Every: 50 * time.Millisecond},
		"Too many messages; wait a moment",
	},
}

type quotas struct {
	byAddress [quotaCount]throttle.Table
}

func (q *quotas) init() {
	for i := range q.byAddress {
		q.byAddress[i].Rate = quotaRates[i].address
	}
}

func (c *Client) spend(q quota) error {
	if c.s.cfg.NoRateLimits {
		return nil
	}
	if rate := quotaRates[q].client; c.buckets[q].Take(rate, 1) {
		if c.s.quotas.byAddress[q].Take(c.addr, 1) {
			return nil
		}
		c.buckets[q].Refund(rate, 1)
	}
	return &Error{Code: RateLimited, Message: quotaRates[q].refusal}
}

func (c *Client) refund(q quota) {
	if !c.s.cfg.NoRateLimits {
		c.buckets[q].Refund(quotaRates[q].client, 1)
		c.s.quotas.byAddress[q].Refund(c.addr, 1)
	}
}

// mayEnter checks that the client can be in one more room.
func (c *Client) mayEnter() error {
	if !c.s.cfg.NoRateLimits && len(c.roomIDs()) >= maxRoomsPerClient {
		return Refuse(RateLimited, "You are in %d rooms; leave one first", maxRoomsPerClient)
	}
	return nil
}

// origin stands for an address in the store, which need not hold the address itself.
func origin(addr netip.Addr) string {
	id := identify("address", throttle.Network(addr).String())
	return string(id[:6])
}

func checkLength(what, text string, least, most int) error {
	switch n := utf8.RuneCountInString(text); {
	case !utf8.ValidString(text):
		return Refuse(BadRequest, "%s must be valid UTF-8", what)
	case n > most && least == 0:
		return Refuse(BadRequest, "%s may have up to %d characters", what, most)
	case n > most || n < least:
		return Refuse(BadRequest, "%s must have %d to %d characters", what, least, most)
	}
	return nil
}
