package rooms

import (
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/room"
)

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
	snapshot, err := c.create(req)
	if room.Is(err, RateLimited) && req.ID != "" && req.Door.SeatPolicy().Repeatable {
		// A repeat makes no room, so no limit on rooms applies to it.
		if at, _ := c.s.Peek(strings.TrimSpace(req.ID)); c.seatedIn(at) && at.room.Creator == c.player {
			return c.Join(Ref{ID: at.ID(), Door: req.Door}, JoinRequest{})
		}
	}
	return snapshot, err
}

func (c *Client) create(req CreateRequest) (*Snapshot, error) {
	cmd, err := c.prepare(req)
	if err != nil {
		return nil, err
	}
	release, err := c.reserveRoom()
	if err != nil {
		return nil, err
	}
	defer release()
	if !cmd.Settings.Coded {
		return c.createAt(cmd)
	}
	for {
		cmd.Settings.ID = newCode()
		if snapshot, err := c.createAt(cmd); !room.Is(err, RoomExists) {
			return snapshot, err
		}
	}
}

// prepare checks a request to create, and does its slow work outside any lock.
func (c *Client) prepare(req CreateRequest) (cmd *room.Create, err error) {
	cmd = &room.Create{Memo: req.Memo, Settings: room.Settings{
		Coded: req.ID == "", Door: req.Door, Policy: req.Door.Policy(), Public: req.Public, Creator: c.player,
	}}
	if !cmd.Settings.Coded {
		if cmd.Settings.ID, err = cleanID(req.ID); err != nil {
			return nil, err
		}
	}
	if cmd.Name, err = c.introduce(req.Name); err != nil {
		return nil, err
	}
	if err := checkLength("A password", req.Password, 0, maxPasswordLength); err != nil {
		return nil, err
	}
	g, err := c.s.offered(req.Game)
	if err != nil {
		return nil, err
	}
	if cmd.Rules, err = room.NewRules(g, req.Options); err != nil {
		return nil, err
	}
	if err := c.mayEnter(); err != nil {
		return nil, err
	}
	if err := c.spend(creating); err != nil {
		return nil, err
	}
	if !c.s.cfg.NoRateLimits {
		cmd.Settings.Origin = origin(c.addr)
	}
	if req.Password != "" {
		cmd.Settings.Password = c.s.passwords.hash(req.Password)
	}
	_, _ = rand.Read(cmd.Settings.Secret[:]) // never fails
	return cmd, nil
}

func (s *Service) offered(name string) (games.Game, error) {
	if g := s.cfg.Games.Get(name); g != nil {
		return g, nil
	}
	return nil, Refuse(UnknownGame, "There is no game called %.64q; list-games names them", name)
}

func (c *Client) createAt(cmd *room.Create) (*Snapshot, error) {
	id := cmd.Settings.ID
	if found, err := c.s.resolve(id); err != nil {
		return nil, err
	} else if found != id {
		return nil, room.ErrRoomExists
	}
	res, err := c.run(id, request{command: cmd, by: c}, c.enter)
	if err != nil {
		return nil, err
	}
	c.s.presence.Seated(c.player, id)
	return res.snapshot, nil
}
