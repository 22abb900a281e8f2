// Package defaults holds the defaults that package rooms applies and package
// server shows, so that neither has to export them. It imports nothing of Parlor's.
package defaults

import "time"

// The defaults of GRACE_PERIOD, ROOM_TTL and MAX_ROOMS.
const (
	GracePeriod = 2 * time.Minute
	RoomTTL     = 24 * time.Hour
	MaxRoomTTL  = 30 * 24 * time.Hour
	MaxRooms    = 1_000_000
)
