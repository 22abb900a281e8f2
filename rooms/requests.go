package rooms

import (
	"cmp"
	"crypto/rand"
	"encoding/json"

	"github.com/parlor/parlor/games"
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

// A CreateRequest describes a new room.
type CreateRequest struct {
	ID       string // "" for a generated code
	Door     Door
	Game     string
	Options  json.RawMessage
	Name     string
	Public   bool
	Password string
	Memo     []byte // kept for the door; see [Snapshot.Memo]
}

// Create makes a room and seats the client's player in it. Through the native
// door, repeating it for an id that the player created returns that room.
func (c *Client) Create(req CreateRequest) (*Snapshot, error) {
	cmd, err := c.prepare(req)
	if err == nil {
		err = c.mayCreate()
	}
	if err != nil {
		return nil, err
	}
	if !cmd.charter.coded {
		return c.createAt(cmd)
	}
	for {
		cmd.charter.id = newCode()
		if snapshot, err := c.createAt(cmd); !is(err, RoomExists) {
			return snapshot, err
		}
	}
}

// prepare checks a request to create, and does its slow work outside any lock.
func (c *Client) prepare(req CreateRequest) (cmd *create, err error) {
	cmd = &create{memo: req.Memo, charter: charter{coded: req.ID == "", door: req.Door, public: req.Public, creator: c.player}}
	if !cmd.charter.coded {
		if cmd.charter.id, err = cleanID(req.ID); err != nil {
			return nil, err
		}
	}
	if cmd.name, err = c.introduce(req.Name); err != nil {
		return nil, err
	}
	if err := checkLength("A password", req.Password, 0, maxPasswordLength); err != nil {
		return nil, err
	}
	g, err := c.s.offered(req.Game)
	if err != nil {
		return nil, err
	}
	if cmd.terms, err = newTerms(g, req.Options); err != nil {
		return nil, err
	}
	if err := c.mayEnter(); err != nil {
		return nil, err
	}
	if err := c.spend(creating); err != nil {
		return nil, err
	}
	if !c.s.cfg.NoRateLimits {
		cmd.charter.origin = origin(c.addr)
	}
	if req.Password != "" {
		cmd.charter.password = c.s.hashPassword(req.Password)
	}
	_, _ = rand.Read(cmd.charter.secret[:]) // never fails
	return cmd, nil
}

func (s *Service) offered(name string) (games.Game, error) {
	if g := s.cfg.Games.Get(name); g != nil {
		return g, nil
	}
	return nil, Refuse(UnknownGame, "There is no game called %.64q; list-games names them", name)
}

func (c *Client) createAt(cmd *create) (*Snapshot, error) {
	id := cmd.charter.id
	if found, err := c.s.resolve(id); err != nil {
		return nil, err
	} else if found != id {
		return nil, errRoomExists
	}
	res, err := c.run(id, order{command: cmd, by: c}, c.enter)
	if err != nil {
		return nil, err
	}
	c.s.tellSeated(c.player, id)
	return res.snapshot, nil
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
	cmd := &join{who: c.player, name: name, door: ref.Door, spectate: req.Spectate}
	res, err := c.approach(ref, func(id string) (result, error) {
		if !c.in(id) {
			if err := c.mayEnter(); err != nil {
				return result{}, err
			}
		}
		o := order{cmd, c, ref.Door, ref.Guard}
		res, err := c.run(id, o, c.enter)
		if !is(err, WrongPassword) {
			return res, err
		}
		if req.Password == "" {
			return res, Refuse(WrongPassword, "This room needs its password")
		}
		if err := c.spend(unlocking); err != nil {
			return res, err
		}
		if cmd.proof = res.snapshot.room.password; !c.s.checkPassword(req.Password, cmd.proof) {
			return res, err
		}
		return c.run(id, o, c.enter)
	})
	if err == nil && !req.Spectate {
		c.s.tellSeated(c.player, res.snapshot.ID())
	}
	return res.snapshot, err
}

// enter brings the client into a room that it has been let into.
func (c *Client) enter(h *hotRoom) error {
	return c.s.admit(h, watcher{client: c, player: c.player, seat: int8(h.room.seatOf(c.player))})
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
	res, err := c.request(ref, &move{c.player, req}, nil)
	if err != nil {
		return 0, res.snapshot, err
	}
	return cmp.Or(res.repeated, res.snapshot.Version()), res.snapshot, nil
}

// Reset votes for a new match.
func (c *Client) Reset(ref Ref) (*Snapshot, error) { return c.command(ref, &vote{c.player}) }

// Start begins the match before the room is full. It is for the host.
func (c *Client) Start(ref Ref) (*Snapshot, error) { return c.command(ref, &start{c.player}) }

// Kick frees a seat outside a match. It is for the host.
func (c *Client) Kick(ref Ref, seat int) (*Snapshot, error) {
	return c.command(ref, &kick{c.player, seat})
}

// AddBot seats a bot, of medium level if none is given. It is for the host.
func (c *Client) AddBot(ref Ref, level games.Level) (*Snapshot, error) {
	if level = cmp.Or(level, games.Medium); botNames[level] == "" {
		return nil, Refuse(BadRequest, "A bot's level is easy, medium or hard")
	}
	return c.command(ref, &addBot{c.player, level})
}

// Leave gives up the player's seat, or stops the client watching.
func (c *Client) Leave(ref Ref) (*Snapshot, error) {
	res, err := c.approach(ref, func(id string) (result, error) {
		if last := c.stopWatching(id, ref.Door); last != nil {
			return result{snapshot: last}, nil
		}
		return c.run(id, order{&leave{c.player}, c, ref.Door, ref.Guard}, nil)
	})
	return res.snapshot, err
}

// stopWatching takes a spectator or an observer out of a room, which needs no
// store. It returns nil if the client is neither.
func (c *Client) stopWatching(id string, door Door) (last *Snapshot) {
	h := c.s.lock(id)
	defer c.s.unlock(h)
	for _, w := range h.watchers {
		if w.client == c && w.seat == games.Spectator && h.room.visibleTo(door) {
			c.s.detach(h, c)
			last = c.s.snapshot(h, h.room)
			c.sink.RoomClosed(Update{last, games.Spectator, Presence, true}, Left)
			break
		}
	}
	return last
}

// Observe sends the client a room's spectator updates without counting it as a
// spectator, until it leaves. It asks for no password: the door decides.
func (c *Client) Observe(ref Ref) (*Snapshot, error) {
	res, err := c.request(ref, look{}, func(h *hotRoom) error {
		return c.s.admit(h, watcher{client: c, seat: games.Spectator, hidden: true})
	})
	return res.snapshot, err
}

// Resend gives the client's sink a room that it is in once more, in order with
// the other updates.
func (c *Client) Resend(id string) {
	h := c.s.lock(id)
	defer c.s.unlock(h)
	for _, w := range h.watchers {
		if w.client == c {
			c.sink.RoomChanged(Update{c.s.snapshot(h, h.room), int(w.seat), Arrived, false})
		}
	}
}
