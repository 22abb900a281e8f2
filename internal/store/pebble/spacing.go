package pebble

import "time"

// A sync costs the kernel more than a move costs Parlor. So while many rooms
// move at a person's pace, syncs are spaced out and each serves several moves.
//
// Whoever sends a change as soon as the last is answered would only be slowed by
// that: waiting brings in no more of theirs. Such a record has not rested.
const (
	syncSpacing = 2 * time.Millisecond
	restMillis  = 100
	// fullGroup shares a sync so widely that there is nothing left to save.
	fullGroup = 64
)

// spacingAfter returns the least time from the start of this group to that of
// the next. It notes that the group's records changed at now.
func spacingAfter(group []*request, now int64) time.Duration {
	rested := 0
	for _, r := range group {
		w := r.writes[0]
		if w.From != noRecord && now-w.head.changedAt >= restMillis {
			rested++
		}
		w.head.changedAt = now
	}
	if rested < 2 || 2*rested <= len(group) || len(group) >= fullGroup {
		return 0
	}
	return syncSpacing
}
