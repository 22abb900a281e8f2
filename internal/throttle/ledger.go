package throttle

import (
	"math"
	"sync"
)

// A Ledger is for costs that are known only afterwards. It keeps a [Bucket] for
// each payer, who may overdraw it, and is then in debt until it has refilled to
// zero. The payer "" is charged nothing.
//
// Set Rate before first use. A Ledger is safe for concurrent use.
type Ledger struct {
	Rate Rate

	mu      sync.Mutex
	buckets buckets[string]
}

// Charge takes n of a payer's tokens, whether or not it has them.
func (l *Ledger) Charge(payer string, n int) {
	if payer == "" {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.buckets.borrow(payer, l.Rate, n, math.MaxInt64)
}

// InDebt reports whether a payer has taken more tokens than it had.
func (l *Ledger) InDebt(payer string) bool {
	if payer == "" {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.buckets.byKey[payer]
	return !b.Take(l.Rate, 0)
}
