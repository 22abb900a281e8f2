package rooms

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"runtime/debug"
	"slices"

	"github.com/parlor/parlor/games"
)

// A command is one thing that can happen to a room: a request, a timeout, a
// bot's move or the end of a grace period. It edits a draft or refuses.
type command interface {
	apply(d *draft) error
}

// A draft is a room in the course of a step, and what the step adds up to.
type draft struct {
	*room
	now     int64
	offered *games.Registry
	shared  bool // players is still the previous room's

	effect   effect
	closed   CloseReason // why the room goes, if effect is deleted
	moved    bool
	finished bool
	logged   Step // has no View if there is nothing to log
	trimLog  uint64
	// repeated is the version first made by a move that has been sent again.
	repeated uint64
}

type effect uint8

const (
	changed   effect = iota
	unchanged        // nothing to store
	quiet            // stored, but nothing that a client sees
	deleted
)

// step works out what a command does to r, which is nil if there is no such
// room. It changes nothing, and depends on nothing but its arguments.
func step(r *room, cmd command, now int64, offered *games.Registry) (_ *draft, err error) {
	defer contain(&err)
	d := &draft{room: new(room), now: now, offered: offered, shared: true}
	if r != nil {
		*d.room = *r
		d.now = max(now, r.clock) // a game never sees time run backwards
	} else if _, ok := cmd.(*create); !ok {
		return nil, errNoRoom
	}
	d.clock = d.now
	d.version++
	if err := cmd.apply(d); err != nil {
		return nil, err
	}
	if d.effect == quiet {
		d.version--
	}
	return d, nil
}

// contain turns a game's panic into a refusal. It may happen on a timer's
// goroutine, where it would end the process.
func contain(err *error) {
	if p := recover(); p != nil {
		*err = gameFailed(fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
	}
}

func (d *draft) keep() error {
	d.effect = unchanged
	return nil
}

func (d *draft) close(reason CloseReason) error {
	d.effect, d.closed = deleted, reason
	return nil
}

// ownPlayers makes d.players safe to change.
func (d *draft) ownPlayers() {
	if d.shared {
		d.players, d.shared = slices.Clone(d.players), false
	}
}

func (d *draft) edit(seat int) *player {
	d.ownPlayers()
	return d.at(seat)
}

// actor returns the seated player behind a request.
func (d *draft) actor(id PlayerID) (*player, error) {
	p := d.holder(id)
	if p == nil {
		return nil, errNotSeated
	}
	d.touched = d.now
	return p, nil
}

func (d *draft) requireHost(id PlayerID) error {
	p, err := d.actor(id)
	if err == nil && p.seat != d.host {
		return Refuse(NotHost, "Only the host can do that")
	}
	return err
}

// seat puts p in the lowest free seat, and starts a match if that fills the room.
func (d *draft) seat(p player) error {
	switch {
	case d.full():
		return Refuse(RoomFull, "The room is full")
	case d.phase() == Playing:
		return Refuse(RoomFull, "The match has begun; you can watch it")
	}
	d.ownPlayers()
	p.seat = bits.TrailingZeros64(^uint64(d.occupied()))
	d.players = slices.Insert(d.players, p.seat, p) // every lower seat is taken
	d.roster++
	if d.gone.player == p.id {
		d.gone = departure{} // or it would be taken for the reason that they go next
	}
	if d.full() {
		return d.begin()
	}
	return nil
}

// unseat takes a player out of the room, and out of a running match.
func (d *draft) unseat(seat int, why departure) error {
	running := d.phase() == Playing
	if running && d.play(games.Input{Kind: games.Leave, Seat: seat}) != nil {
		d.abort() // faulty rules must not trap a player
	}
	d.ownPlayers()
	d.players = slices.DeleteFunc(d.players, func(p player) bool { return p.seat == seat })
	d.roster++
	d.gone = why

	humans := d.humans()
	switch {
	case humans == 0:
		return d.close(Empty)
	case d.door != Native:
		return d.close(Closed)
	case d.host == seat:
		d.host = bits.TrailingZeros64(uint64(humans))
	}
	// The others may have been waiting for this player's vote alone.
	if !d.finished && len(d.players) >= max(d.least, 2) && d.unanimous() {
		_ = d.begin() // on failure the votes stand
	}
	return nil
}

func (d *draft) unanimous() bool {
	return d.seatsWhere(func(p *player) bool { return p.rematch }) == d.humans()
}

// begin starts the next match. If it fails, the draft is as it was.
func (d *draft) begin() error {
	next := *d.room
	next.terms = d.newestTerms()
	if next.game == nil {
		return gameFailed(errRulesLost)
	}
	next.seats = d.occupied()
	next.opener = bits.TrailingZeros64(uint64(next.seats))
	if later := next.seats >> (d.opener + 1); d.match > 0 && d.door == Native && later != 0 {
		next.opener = d.opener + 1 + bits.TrailingZeros64(uint64(later))
	}
	next.match++
	next.steps = 0
	state, err := next.game.Start(next.table(), next.context(d.now))
	if err != nil {
		return gameFailed(err)
	}

	*d.room = next
	d.ownPlayers()
	for i := range d.players {
		d.players[i].rematch, d.players[i].dealt = false, true
	}
	d.trimLog = d.history.begin(d.match)
	d.advance(state, games.Spectator, nil)
	return nil
}

// newestTerms returns the newest rules, if they suit the room as it is.
func (d *draft) newestTerms() *terms {
	g := d.offered.Get(d.name)
	if g == nil || d.game != nil && g.Info().Version == d.rules {
		return d.terms
	}
	t, err := newTerms(g, d.options)
	if n := len(d.players); err != nil || n < t.least || n > t.most {
		return d.terms
	}
	if d.humans() != d.occupied() && !g.Info().Bots {
		return d.terms
	}
	return t
}

// context gives each step of each match randomness of its own.
func (r *room) context(now int64) games.Context {
	var material [32 + 8]byte
	copy(material[:], r.secret[:])
	binary.LittleEndian.PutUint64(material[32:], position(r.match, r.steps))
	return games.Context{Now: now, Seed: sha256.Sum256(material[:])}
}

// play gives the running match an input.
func (d *draft) play(in games.Input) error {
	d.steps++
	state, err := applySafely(d.state, in, d.context(d.now))
	if err != nil {
		d.steps--
		if illegal, ok := errors.AsType[games.Illegal](err); ok && in.Kind == games.Move {
			return &Error{Code: IllegalMove, Message: string(illegal)}
		}
		return gameFailed(err)
	}
	d.moved = in.Kind == games.Move
	d.advance(state, in.Seat, in.Move)
	return nil
}

// applySafely lets a timeout or a departure go on to abort the match.
func applySafely(s games.State, in games.Input, ctx games.Context) (_ games.State, err error) {
	defer contain(&err)
	return s.Apply(in, ctx)
}

func (d *draft) advance(state games.State, seat int, move []byte) {
	d.state, d.status = state, state.Status()
	entry := Step{Position: position(d.match, d.steps), Seat: seat, Move: move, View: state.View(games.Spectator)}
	if d.history.admit(len(entry.Move) + len(entry.View)) {
		d.logged = entry
	}
	if d.status.Outcome != nil {
		d.finish(d.status.Outcome)
	}
}

func (d *draft) finish(outcome *games.Outcome) {
	d.status, d.finished = games.Status{Outcome: outcome}, true
	for _, seat := range outcome.Winners {
		if p := d.edit(seat); p != nil {
			p.wins++
		}
	}
}

func (d *draft) abort() { d.finish(&games.Outcome{Winners: []int{}, Reason: games.Aborted}) }

func newTerms(g games.Game, options []byte) (*terms, error) {
	if len(options) > maxOptionsBytes {
		return nil, Refuse(BadRequest, "The options may take up to %d bytes", maxOptionsBytes)
	}
	cfg, err := g.Configure(options)
	if err != nil {
		return nil, Refuse(BadRequest, "%v", err)
	}
	if cfg.MinPlayers < 1 || cfg.MinPlayers > cfg.MaxPlayers || cfg.MaxPlayers > games.MaxSeats {
		return nil, gameFailed(fmt.Errorf("%d to %d players cannot be seated", cfg.MinPlayers, cfg.MaxPlayers))
	}
	info := g.Info()
	return &terms{info.Name, info.Version, cfg.Options, cfg.MinPlayers, cfg.MaxPlayers, g}, nil
}
