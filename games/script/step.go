package script

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/script/internal/sandbox"
)

const (
	// maxMove is the most bytes of JSON in a move. Rooms holds players to the
	// same, but a bot's moves and those of "parlor game check" meet only this.
	maxMove = 8 << 10
	// maxState is the most bytes of JSON in a state.
	maxState = 256 << 10
	// maxView is the most bytes of JSON in a view, or in one seat's list of moves.
	maxView = 128 << 10
	// maxStep is the most bytes in a state with all its views and moves.
	maxStep = 1 << 20
	// maxRefusal is the most characters of a refusal that reach the player.
	maxRefusal = 200
)

// request is a step's ctx, with the seat that acts and the seats to draw views for.
type request struct {
	Seat    *int            `json:"seat"`
	Table   []int           `json:"table"`
	Seats   []int           `json:"seats"`
	Opener  int             `json:"opener"`
	Options json.RawMessage `json:"options"`
	Now     int64           `json:"now"`
}

// verdict is the first line of a script's answer, not yet checked.
type verdict struct {
	Illegal  *string
	Active   json.RawMessage
	Deadline json.RawMessage
	Outcome  json.RawMessage
}

func (g *game) Start(table games.Table, ctx games.Context) (games.State, error) {
	empty := &state{game: g, table: table}
	return empty.step("setup", games.Input{Seat: games.Spectator}, ctx)
}

func (s *state) Apply(in games.Input, ctx games.Context) (games.State, error) {
	if s.head.Outcome != nil {
		return nil, games.Illegal("The match is over")
	}
	switch in.Kind {
	case games.Move:
		if !slices.Contains(s.head.Active, in.Seat) {
			return nil, games.Illegal("It is not your turn")
		}
		if len(in.Move) > maxMove {
			return nil, games.Illegal("That move is too large")
		}
		// A replay spells "no move" as null, and move.anything would throw.
		if text := strings.TrimSpace(string(in.Move)); text == "" || text == "null" {
			return nil, games.Illegal("A move is needed")
		}
		return s.step("move", in, ctx)
	case games.Timeout:
		if s.head.Deadline == 0 || ctx.Now < s.head.Deadline {
			return nil, games.Illegal("Time is not up")
		}
		return s.step("timeout", in, ctx)
	default:
		if !slices.Contains(s.present(), in.Seat) {
			return nil, games.Illegal("That seat is not in the match")
		}
		fewer := *s
		fewer.head.Left = append(slices.Clone(s.head.Left), in.Seat)
		if !s.game.has["leave"] {
			return s.game.seal(s.table, fewer.forfeited(), s.body)
		}
		return fewer.step("leave", in, ctx)
	}
}

// Scramble asks the script to change what viewer must not know.
func (s *state) Scramble(viewer int, r *rand.Rand) (games.State, error) {
	if !s.game.has["scramble"] {
		return nil, errors.ErrUnsupported
	}
	return s.step("scramble", games.Input{Seat: viewer}, games.Context{Now: s.head.Now, Seed: seedFrom(r)})
}

func seedFrom(r *rand.Rand) (seed [32]byte) {
	for i := 0; i < len(seed); i += 8 {
		binary.LittleEndian.PutUint64(seed[i:], r.Uint64())
	}
	return seed
}

// present returns the seats whose players have not left.
func (s *state) present() []int {
	return slices.DeleteFunc(slices.Clone(s.table.Seats), func(seat int) bool { return slices.Contains(s.head.Left, seat) })
}

// forfeited ends the match in favour of whoever is still there.
func (s *state) forfeited() head {
	return head{Now: s.head.Now, Left: s.head.Left, Outcome: &games.Outcome{Winners: s.present(), Reason: games.Forfeit}}
}

// step calls one of the functions that change the state and, in the same
// context, all those that describe the result.
func (s *state) step(op string, in games.Input, ctx games.Context) (games.State, error) {
	req := request{Table: s.table.Seats, Seats: s.present(), Opener: s.table.Opener, Options: s.table.Options, Now: ctx.Now}
	if in.Seat != games.Spectator {
		req.Seat = &in.Seat
	}
	encoded, err := json.Marshal(req)
	if err != nil {
		return nil, err
	}
	call := sandbox.Call{Op: op, Args: []string{string(encoded), string(s.data), string(in.Move)}, Seed: ctx.Seed}
	answer, err := s.game.program.Call(context.Background(), call)
	if err != nil {
		return nil, err
	}
	if len(answer) > maxStep {
		return nil, s.game.faultf("after %s(), the state and its views come to more than %d bytes", op, maxStep)
	}
	first, body, _ := strings.Cut(answer, "\n")
	var v verdict
	if err := json.Unmarshal([]byte(first), &v); err != nil {
		return nil, s.game.faultf("after %s(), the engine's answer is not JSON", op)
	}
	if v.Illegal != nil {
		return nil, games.Illegalf("%.*s", maxRefusal, cmp.Or(*v.Illegal, "That move is not allowed"))
	}
	h, err := s.judge(op, v)
	if err != nil {
		return nil, err
	}
	h.Now = ctx.Now
	return s.game.seal(s.table, h, []byte(body))
}

// judge checks what a script said of the state after s.
func (s *state) judge(op string, v verdict) (head, error) {
	g, present := s.game, s.present()
	h := head{Left: s.head.Left}
	if op == "scramble" && s.head.Outcome != nil {
		return s.head, nil // a departure may have ended the match without the script
	}
	if string(v.Outcome) != "null" {
		var err error
		h.Outcome, err = s.readOutcome(op, v.Outcome)
		return h, err
	}
	if len(present) < g.info.MinPlayers && op == "leave" {
		return s.forfeited(), nil
	}

	var ok bool
	if h.Active, ok = readSeats(v.Active, present); !ok {
		return h, g.faultf("after %s(), active() must list only seats that are in ctx.seats", op)
	}
	if string(v.Deadline) != "null" {
		var ms float64
		if json.Unmarshal(v.Deadline, &ms) != nil || ms <= 0 || ms > 1<<53 {
			return h, g.faultf("deadline() must return a time in milliseconds, as ctx.now is, or null")
		}
		h.Deadline = int64(math.Ceil(ms))
	}
	switch {
	case len(h.Active) == 0 && h.Deadline == 0:
		return h, g.faultf("after %s(), the match is stuck: no seat is active, and there is no deadline and no outcome", op)
	case op == "timeout" && h.Deadline != 0 && h.Deadline <= s.head.Deadline:
		return h, g.faultf("timeout() must move the deadline on, clear it or end the match")
	}
	return h, nil
}

func (s *state) readOutcome(op string, text json.RawMessage) (*games.Outcome, error) {
	var said struct {
		Winners json.RawMessage
		Reason  games.Reason
	}
	err := json.Unmarshal(text, &said)
	winners, ok := readSeats(said.Winners, s.table.Seats)
	if err != nil || !ok {
		return nil, s.game.faultf("outcome() must return null or { winners }, an array of this match's seats")
	}
	// Whoever left has forfeited, even with the best score.
	named := len(winners)
	winners = slices.DeleteFunc(winners, func(seat int) bool { return slices.Contains(s.head.Left, seat) })
	switch reason := said.Reason; {
	case !slices.Contains([]games.Reason{"", games.Win, games.Draw, games.Forfeit, games.TimedOut}, reason):
		return nil, s.game.faultf(`an outcome's reason must be "win", "draw", "forfeit" or "timeout"`)
	case reason == games.Win && named == 0, reason == games.Draw && named > 0:
		return nil, s.game.faultf("a win needs winners, and a draw has none")
	case named > 0 && len(winners) == 0:
		return s.forfeited().Outcome, nil
	case reason != "":
		return &games.Outcome{Winners: winners, Reason: reason}, nil
	case named == 0:
		return &games.Outcome{Winners: winners, Reason: games.Draw}, nil
	case op == "leave":
		return &games.Outcome{Winners: winners, Reason: games.Forfeit}, nil
	}
	return &games.Outcome{Winners: winners, Reason: games.Win}, nil
}

// readSeats reads a JSON array of seats, all among allowed, into ascending order.
func readSeats(text json.RawMessage, allowed []int) ([]int, bool) {
	var listed []*int // pointers, or null would be read as seat 0
	if json.Unmarshal(text, &listed) != nil || listed == nil {
		return nil, false
	}
	seats := make([]int, len(listed))
	for i, seat := range listed {
		if seat == nil || !slices.Contains(allowed, *seat) {
			return nil, false
		}
		seats[i] = *seat
	}
	slices.Sort(seats)
	return slices.Compact(seats), true
}
