package pebble

import "time"

// A sync costs the kernel more than a move costs Parlor. So while many rooms
// move at a person's pace, syncs are spaced out and each serves several moves.
//
// A client that sends each change as soon as the last is answered would only be
// slowed by that delay. So records that changed in the last quietMillis count against it.
const (
	syncSpacing = 2 * time.Millisecond
	quietMillis = 100
	// A group of fullGroup writes shares its sync so widely that a delay would save nothing.
	fullGroup = 64
)

// spacingAfter returns the least time from the start of this group to that of
// the next. It notes that the group's records changed at now.
func spacingAfter(group []write, now int64) time.Duration {
	quiet := 0
	for _, w := range group {
		if w.From != noRecord && now-w.head.changedAt >= quietMillis {
			quiet++
		}
		w.head.changedAt = now
	}
	if quiet < 2 || 2*quiet <= len(group) || len(group) >= fullGroup {
		return 0
	}
	return syncSpacing
}
