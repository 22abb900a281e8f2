package hostile

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gobwas/ws"
)

// The attacks in this file need no room.

// largest is just within MAX_PAYLOAD.
const largest = 999_000

// idleConnections makes one request on each of 4,070 connections, and keeps them.
func idleConnections(a *attacker) error {
	a.swarm(4070, func(int) error {
		return a.onLink(func(l link) error { return errors.Join(l.get("/healthz"), l.hold()) })
	})
	return nil
}

// allDescriptors has ten addresses each keep all the WebSockets that they may.
func allDescriptors(a *attacker) error {
	a.swarm(5000, func(i int) error { return a.neighbour(i%10).asPlayer("", player.readAll) })
	return nil
}

// qrCodes asks for the largest code, 200 at a time.
func qrCodes(a *attacker) error {
	a.getAgainAndAgain(200, "/qr.svg?text="+strings.Repeat("x", 1024))
	return nil
}

// plainRequests keeps 1,000 connections asking for what costs least.
func plainRequests(a *attacker) error {
	a.getAgainAndAgain(1000, "/healthz")
	return nil
}

func (a *attacker) getAgainAndAgain(connections int, path string) {
	a.swarm(connections, func(int) error {
		return a.onLink(func(l link) error { return repeat(0, func() error { return l.get(path) }) })
	})
}

// unreadFiles asks for the page 2,000 times on each of 1,000 connections, and reads nothing.
func unreadFiles(a *attacker) error {
	requests := strings.Repeat(head("GET /", "")+"\r\n", 2000)
	a.swarm(1000, func(int) error {
		return a.onLink(func(l link) error { return repeat(time.Second, func() error { return l.write(requests) }) })
	})
	return nil
}

// largeAssets has 200 connections fetch 8 MiB again and again, and 800 more ask for it and read nothing.
func largeAssets(a *attacker) error {
	const path = "/games/careless/assets/music.mp3"
	a.getAgainAndAgain(200, path)
	a.swarm(800, func(int) error {
		return a.onLink(func(l link) error {
			return repeat(time.Second, func() error { return l.write(head("GET "+path, "") + "\r\n") })
		})
	})
	return nil
}

// slowHeaders sends thousands of short headers on 1,000 connections, and never ends them.
func slowHeaders(a *attacker) error {
	var headers strings.Builder
	for i := 0; headers.Len() < 60_000; i++ {
		fmt.Fprintf(&headers, "%x:\r\n", i)
	}
	a.swarm(1000, func(int) error {
		return a.onLink(func(l link) error { return errors.Join(l.write(head("GET /", headers.String())), l.hold()) })
	})
	return nil
}

// longQueries sends 500 handshakes at once with thousands of parameters each.
func longQueries(a *attacker) error {
	var query strings.Builder
	for i := range 9000 {
		fmt.Fprintf(&query, "&%x", i)
	}
	a.getAgainAndAgain(500, pollingPath+query.String())
	return nil
}

// inSessions has each of 500 connections open a polling session, and use it.
func (a *attacker) inSessions(use func(l link, sid string) error) {
	a.swarm(500, func(int) error {
		return a.onLink(func(l link) error {
			sid, err := l.openSession()
			if err != nil {
				return err
			}
			return use(l, sid)
		})
	})
}

// slowBodies sends all but the last byte of the largest POST.
func slowBodies(a *attacker) error {
	body := strings.Repeat("4", largest)
	a.inSessions(func(l link, sid string) error {
		start := head("POST "+pollingPath+sid, fmt.Sprintf("Content-Length: %d\r\n\r\n", largest+1))
		return errors.Join(l.write(start), l.write(body), l.hold())
	})
	return nil
}

// halfOpenUpgrades begins upgrades that it never finishes, and sends most of a message on each.
func halfOpenUpgrades(a *attacker) error {
	frames := frame(ws.OpText, true, "2probe") + frame(ws.OpText, false, strings.Repeat("5", largest))
	a.inSessions(func(_ link, sid string) error {
		return a.onWebSocket(webSocketPath+sid, func(l link) error { return errors.Join(l.write(frames), l.hold()) })
	})
	return nil
}

// unpolledSessions asks for a lot in 500 sessions, and never polls.
func unpolledSessions(a *attacker) error {
	requests := strings.Repeat("\x1e"+string(request("list-games", fields{})), 300)
	a.inSessions(func(l link, sid string) error {
		first := "40"
		return repeat(time.Second, func() error {
			_, err := l.do("POST "+pollingPath+sid, "", first+requests)
			first = "3"
			return err
		})
	})
	return nil
}

// flood has so many Socket.IO connections write frames again and again, and read all replies.
func (a *attacker) flood(connections int, pause time.Duration, frames string) {
	a.swarm(connections, func(int) error {
		return a.onWebSocket(webSocketPath, func(l link) error {
			go l.hold() //nolint:errcheck // the next write fails too
			return errors.Join(l.write(frame(ws.OpText, true, "40")), repeat(pause, func() error { return l.write(frames) }))
		})
	})
}

func eventFrame(event string, args fields) string {
	return frame(ws.OpText, true, string(request(event, args)))
}

// hugeMessages sends the largest event from 500 connections.
func hugeMessages(a *attacker) error {
	a.flood(500, 0, eventFrame("chat", fields{"text": make([]int, largest/2)}))
	return nil
}

// unfinishedMessages sends most of one from 500 connections.
func unfinishedMessages(a *attacker) error {
	frames := frame(ws.OpText, false, strings.Repeat("4", largest))
	a.swarm(500, func(int) error {
		return a.onWebSocket(webSocketPath, func(l link) error { return errors.Join(l.write(frames), l.hold()) })
	})
	return nil
}

// controlFrames sends WebSocket pings, which no limit on events counts.
func controlFrames(a *attacker) error {
	a.flood(500, 0, strings.Repeat(frame(ws.OpPing, true, ""), 1000))
	return nil
}

// allowedEvents has 500 connections each keep just within their own rate.
func allowedEvents(a *attacker) error {
	a.flood(500, 200*time.Millisecond, strings.Repeat(eventFrame("list-games", fields{}), 9))
	return nil
}

// ignoredRefusals has four connections go on asking, whatever they are told.
func ignoredRefusals(a *attacker) error {
	a.flood(4, 0, strings.Repeat(eventFrame("list-games", fields{}), 100))
	return nil
}
