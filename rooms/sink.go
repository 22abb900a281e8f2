package rooms

import "context"

// A Sink receives what a [Client] is to be told. Its methods are called from
// any goroutine, in order for any one room, and with that room locked: they
// must not block or call the [Service]. In a crowded room a spectator is told
// after the change has returned, and if far behind may miss all but the last state.
type Sink interface {
	RoomChanged(Update)
	// RoomClosed reports that the client is out of the room. The update holds
	// the last state, and the seat that the client had.
	RoomClosed(Update, CloseReason)
	Chat(ChatLine)
	// Lobby is given the JSON of the lobby's state, which it must not change.
	Lobby(state []byte)
}

// A Pusher is a [Sink] that also takes the pushes that have no method of their
// own: game-event, signal, and room-closed for a seat that was lost while away.
type Pusher interface {
	// Push is given the JSON of one push, which it must not change or keep.
	Push(event string, data []byte)
}

// A Drainer is a [Sink] whose client may be slow to read.
type Drainer interface {
	// Drained waits until the client has read most of what it was sent. It is
	// called with no room locked. With a ctx that has ended, it looks only once.
	Drained(ctx context.Context) error
}

// An Update is a room's state on its way to one client.
type Update struct {
	*Snapshot
	Seat  int // or games.Spectator
	Cause Cause
	Own   bool // the client's own request brought it about
}

// Cause is why an [Update] is sent.
type Cause uint8

// The causes of an [Update].
const (
	// Arrived is the first update for a room, or one asked for by [Client.Resend].
	Arrived Cause = iota
	// Stored follows a stored change. In a cluster it may span several.
	Stored
	// Presence follows a change in who is connected, and in nothing else.
	Presence
)
