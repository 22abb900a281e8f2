package rooms

import (
	"cmp"
	"encoding/json"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/room"
)

// A Ref names the room that a request is for.
//
// A request returns the room as it left it. When it is refused it returns the
// room that refused it, if the door may see one, so that a door can word the
// refusal from the same state.
type Ref struct {
	ID   string
	Door Door
	// Guard, if set, may refuse the request on seeing the room as the request
	// will find it. It may run more than once, and must not block.
	Guard func(*Snapshot) error
}

// A JoinRequest asks for a seat, or to watch.
type JoinRequest struct {
	Name     string
	Password string
	Spectate bool
}

// Join seats the client's player, or lets the client watch. Through the native
// door, a player who has a seat gets it back with no password.
func (c *Client) Join(ref Ref, req JoinRequest) (*Snapshot, error) {
	name, err := c.introduce(req.Name)
	if err == nil {
		err = checkLength("A password", req.Password, 0, maxPasswordLength)
	}
	if err != nil {
		return nil, err
	}
	cmd := &room.Join{Who: c.player, Name: name, Door: ref.Door, Spectate: req.Spectate}
	res, err := c.inRoom(ref, func(id string) (result, error) {
		if !c.in(id) {
			if err := c.mayEnter(); err != nil {
				return result{}, err
			}
		}
		try := request{cmd, c, ref.Door, ref.Guard}
		res, err := c.run(id, try, c.enter)
		if !room.Is(err, WrongPassword) {
			return res, err
		}
		if req.Password == "" {
			return res, Refuse(WrongPassword, "This room needs its password")
		}
		if err := c.spend(unlocking); err != nil {
			return res, err
		}
		cmd.Proof = res.snapshot.room.Password
		if !c.s.passwords.check(req.Password, cmd.Proof) {
			return res, err
		}
		return c.run(id, try, c.enter)
	})
	if err == nil && !req.Spectate {
		c.s.presence.Seated(c.player, res.snapshot.ID())
	}
	return res.snapshot, err
}

// enter brings the client into a room that it has been let into.
func (c *Client) enter(l *liveRoom) error {
	return l.enter(watcher{client: c, player: c.player, seat: int8(l.room.SeatOf(c.player))})
}

// A MoveRequest is a player's move.
type MoveRequest struct {
	Move json.RawMessage
	// MoveID, if set, makes the move safe to send again.
	MoveID string
	// Match, if set, is the match that the move is meant for.
	Match uint64
	// Derive, if set, works out the move and the room's next memo once the
	// player is known to be on turn, for doors whose clients send something
	// other than moves. It may run more than once, and must not block.
	Derive func(state games.State, seat int, match uint64, memo []byte) (move, nextMemo []byte, err error)
}

// Move plays a move, and returns the version that it made.
func (c *Client) Move(ref Ref, req MoveRequest) (version uint64, _ *Snapshot, _ error) {
	if err := checkLength("A move id", req.MoveID, 0, maxIDLength); err != nil {
		return 0, nil, err
	}
	if len(req.Move) > maxMoveBytes {
		return 0, nil, Refuse(BadRequest, "A move may take up to %d bytes", maxMoveBytes)
	}
	res, err := c.submit(ref, &room.Move{Who: c.player, Move: req.Move, MoveID: req.MoveID, Match: req.Match, Derive: req.Derive}, nil)
	if err != nil {
		return 0, res.snapshot, err
	}
	return cmp.Or(res.repeated, res.snapshot.Version()), res.snapshot, nil
}

// Reset votes for a new match.
func (c *Client) Reset(ref Ref) (*Snapshot, error) { return c.do(ref, room.Rematch{Who: c.player}) }

// Start begins the match before the room is full. It is for the host.
func (c *Client) Start(ref Ref) (*Snapshot, error) { return c.do(ref, room.Start{Who: c.player}) }

// Kick frees a seat outside a match. It is for the host.
func (c *Client) Kick(ref Ref, seat int) (*Snapshot, error) {
	return c.do(ref, room.Kick{Who: c.player, Seat: seat})
}

// AddBot seats a bot, of medium level if none is given. It is for the host.
func (c *Client) AddBot(ref Ref, level games.Level) (*Snapshot, error) {
	level = cmp.Or(level, games.Medium)
	if err := room.CheckLevel(level); err != nil {
		return nil, err
	}
	return c.do(ref, room.AddBot{Who: c.player, Level: level})
}

// Leave gives up the player's seat, or stops the client watching.
func (c *Client) Leave(ref Ref) (*Snapshot, error) {
	res, err := c.inRoom(ref, func(id string) (result, error) {
		if last := c.stopWatching(id, ref.Door); last != nil {
			return result{snapshot: last}, nil
		}
		return c.run(id, request{room.Leave{Who: c.player}, c, ref.Door, ref.Guard}, nil)
	})
	return res.snapshot, err
}

// stopWatching takes a spectator or an observer out of a room, which needs no
// store. It returns nil if the client is neither.
func (c *Client) stopWatching(id string, door Door) (last *Snapshot) {
	c.s.cache.with(id, func(l *liveRoom) {
		if w := l.watcherOf(c); w != nil && w.seat == games.Spectator && l.room.VisibleTo(door) {
			l.detach(c)
			last = l.snapshot(l.room)
			c.sink.RoomClosed(Update{last, games.Spectator, Presence, true}, Left)
		}
	})
	return last
}

// Observe sends the client a room's spectator updates without counting it as a
// spectator, until it leaves. It asks for no password: the door decides.
func (c *Client) Observe(ref Ref) (*Snapshot, error) {
	res, err := c.submit(ref, room.Look{}, func(l *liveRoom) error {
		return l.enter(watcher{client: c, seat: games.Spectator, hidden: true})
	})
	return res.snapshot, err
}

// Resend gives the client's sink a room that it is in once more, in order with
// the other updates.
func (c *Client) Resend(id string) {
	c.s.cache.with(id, func(l *liveRoom) {
		if w := l.watcherOf(c); w != nil {
			c.sink.RoomChanged(Update{l.snapshot(l.room), int(w.seat), Arrived, false})
		}
	})
}
