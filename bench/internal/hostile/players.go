package hostile

import (
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// In the attacks in this file, one player has hundreds of connections, each of
// which is in all that player's rooms.

// openRooms gives a player so many rooms, with all that may be said of a seat.
func (a *attacker) openRooms(token string, count int) (rooms []string, err error) {
	const perConnection = 25
	for len(rooms) < a.scaled(count) && err == nil {
		err = a.asPlayer(token, func(p player) error {
			for range min(perConnection, a.scaled(count)-len(rooms)) {
				room, err := p.create(fields{"game": "tictactoe", "meta": fields{"m": strings.Repeat("m", 1000)}})
				if err != nil {
					return err
				}
				rooms = append(rooms, room)
			}
			return nil
		})
	}
	return rooms, err
}

// pester has each of so many connections of a player take a step again and again, at a connection's rate.
func (a *attacker) pester(connections int, token string, step func(p player, i, turn int) error) {
	a.swarm(connections, func(i int) error {
		return a.asPlayer(token, func(p player) error {
			for turn := 0; ; turn++ {
				err := step(p, i, turn)
				if errors.Is(err, errRefused) {
					a.rebuffs.Add(1)
				} else if err != nil {
					return err
				}
				time.Sleep(movePause)
			}
		})
	})
}

// inCrowdedRooms has 40 of a player's 450 connections pester 20 rooms, while the rest read.
func (a *attacker) inCrowdedRooms(step func(p player, room string, turn int) error) error {
	token := rand.Text()
	rooms, err := a.openRooms(token, 20)
	a.swarm(410, func(int) error { return a.asPlayer(token, player.readAll) })
	a.pester(40, token, func(p player, i, turn int) error { return step(p, rooms[i%len(rooms)], turn) })
	return err
}

func smallSignals(a *attacker) error {
	return a.inCrowdedRooms(func(p player, room string, _ int) error {
		return p.ask("signal", fields{"roomId": room, "data": 0})
	})
}

func crowdedChat(a *attacker) error {
	return a.inCrowdedRooms(func(p player, room string, _ int) error {
		return p.ask("chat", fields{"roomId": room, "text": strings.Repeat("<", 500)})
	})
}

func renaming(a *attacker) error {
	return a.inCrowdedRooms(func(p player, room string, _ int) error {
		return p.ask("set-player", fields{"roomId": room, "name": rand.Text()})
	})
}

// comingAndGoing has a player with 450 connections join and leave 20 rooms of another's.
func comingAndGoing(a *attacker) error {
	rooms, err := a.openRooms(rand.Text(), 20)
	token := rand.Text()
	a.swarm(430, func(int) error { return a.asPlayer(token, player.readAll) })
	a.pester(20, token, func(p player, i, turn int) error {
		return p.ask([]string{"join-room", "leave-room"}[turn%2], fields{"roomId": rooms[i%len(rooms)]})
	})
	return err
}

// resuming has a player in 90 rooms connect again and again, 200 at a time.
func resuming(a *attacker) error {
	token := rand.Text()
	_, err := a.openRooms(token, 90)
	a.swarm(200, func(int) error { return a.asPlayer(token, func(p player) error { return p.ask("ping", fields{}) }) })
	return err
}

// listingRooms has a player in 90 rooms list them from 200 connections.
func listingRooms(a *attacker) error {
	token := rand.Text()
	_, err := a.openRooms(token, 90)
	a.pester(200, token, func(p player, _, _ int) error { return p.ask("my-rooms", fields{}) })
	return err
}

// listingMatches has a signed-in player list a full page of results from 400 connections.
func listingMatches(a *attacker) error {
	claims := jwt.MapClaims{"sub": "mallory", "exp": a.deadline.Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(jwtSecret))
	for i := 0; i < a.scaled(25) && err == nil; i++ {
		var t table
		if t, err = a.seat(token, 3); err == nil {
			err = t.fill(7)
			t.close()
		}
	}
	a.pester(400, token, func(p player, _, _ int) error { return p.ask("my-matches", fields{}) })
	return err
}

// costlyActions has 60 rooms ask a script for an action that takes it a while to refuse.
func costlyActions(a *attacker) error {
	token := rand.Text()
	a.pester(60, "", func(p player, i, turn int) error {
		room := token + strconv.Itoa(i)
		if turn == 0 {
			return p.ask("create-room", fields{"roomId": room, "game": "careless"})
		}
		return p.ask("player-action", fields{"roomId": room, "action": "shuffle", "data": 50_000})
	})
	return nil
}
