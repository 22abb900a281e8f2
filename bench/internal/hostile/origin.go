package hostile

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/parlor/parlor/bench/internal/client"
)

const (
	webSocketPath = "/socket.io/?EIO=4&transport=websocket"
	pollingPath   = "/socket.io/?EIO=4&transport=polling"
)

// An origin makes connections from one loopback address.
type origin struct {
	port     uint16
	from     netip.Addr
	deadline time.Time
}

func (o origin) options() client.Options {
	return client.Options{Port: o.port, From: o.from, Deadline: o.deadline}
}

// A player is a Socket.IO client.
type player struct{ *client.Conn }

type fields = map[string]any

// connect makes a new player if token is "".
func (o origin) connect(token string) (player, error) {
	options := o.options()
	options.Token = cmp.Or(token, rand.Text())
	c, err := client.Dial(options)
	return player{c}, err
}

// asPlayer calls use with a connection that it then closes.
func (o origin) asPlayer(token string, use func(player) error) error {
	p, err := o.connect(token)
	if err != nil {
		return err
	}
	defer p.Close()
	return use(p)
}

func request(event string, args fields) []byte {
	array, _ := json.Marshal([]any{event, args}) // strings, numbers and maps of them
	return append([]byte("421"), array...)
}

// await returns the next packet that has text in it, valid until the next read.
func (p player) await(text string) ([]byte, error) {
	for {
		if packet, err := p.Next(); err != nil || bytes.Contains(packet, []byte(text)) {
			return packet, err
		}
	}
}

var errRefused = errors.New("refused")

// ask makes a request, and turns a refusal into an error.
func (p player) ask(event string, args fields) error {
	if err := p.Send(request(event, args)); err != nil {
		return err
	}
	reply, err := p.await(`431[{`)
	if err == nil && !bytes.Contains(reply, []byte(`"ok":true`)) {
		return fmt.Errorf("%s was %w: %.200s", event, errRefused, reply)
	}
	return err
}

func (p player) move(room string, move fields) error {
	return p.ask("player-turn", fields{"roomId": room, "move": move})
}

// create makes a room, given all the fields of the request but its id.
func (p player) create(args fields) (room string, err error) {
	room = rand.Text()
	args["roomId"] = room
	return room, p.ask("create-room", args)
}

// readAll takes whatever comes, until the connection ends.
func (p player) readAll() error {
	return repeat(0, func() error {
		_, err := p.Next()
		return err
	})
}

// playDeaf sends pongs, and reads nothing.
func (p player) playDeaf() error {
	return repeat(time.Second, func() error { return p.Send([]byte("3")) })
}

// A link is a bare connection, for HTTP and WebSocket frames.
type link struct {
	io.Writer
	*bufio.Reader
}

// onLink calls use with a connection that it then closes.
func (o origin) onLink(use func(link) error) error {
	tcp, err := client.DialTCP(o.options())
	if err != nil {
		return err
	}
	defer tcp.Close()
	return use(link{tcp, bufio.NewReader(tcp)})
}

// onWebSocket is onLink after an upgrade.
func (o origin) onWebSocket(path string, use func(link) error) error {
	return o.onLink(func(l link) error {
		if _, err := l.do("GET "+path, client.UpgradeHeaders, ""); err != nil {
			return err
		}
		return use(l)
	})
}

// head is a request's first line and headers, without the blank line that ends them.
func head(target, headers string) string {
	return target + " HTTP/1.1\r\nHost: 127.0.0.1\r\n" + headers
}

func (l link) write(text string) error {
	_, err := io.WriteString(l.Writer, text)
	return err
}

// do makes a request, and turns a status of 400 or more into an error.
// It returns the start of the reply, and reads the rest.
func (l link) do(target, headers, body string) ([]byte, error) {
	if err := l.write(fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head(target, headers), len(body), body)); err != nil {
		return nil, err
	}
	reply, err := http.ReadResponse(l.Reader, nil)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusBadRequest {
		return nil, fmt.Errorf("%.60s: %s", target, reply.Status)
	}
	start, err := io.ReadAll(io.LimitReader(reply.Body, 4096))
	if err == nil {
		_, err = io.Copy(io.Discard, reply.Body)
	}
	return start, err
}

func (l link) get(path string) error {
	_, err := l.do("GET "+path, "", "")
	return err
}

// hold reads until the server hangs up.
func (l link) hold() error {
	_, _ = io.Copy(io.Discard, l.Reader) // it ends either way
	return io.EOF
}

// openSession begins an Engine.IO session, and returns what names it in a query.
func (l link) openSession() (string, error) {
	body, err := l.do("GET "+pollingPath, "", "")
	if err != nil {
		return "", err
	}
	var session struct{ SID string }
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("0")), &session)
	return "&sid=" + session.SID, err
}

// frame returns a client's WebSocket frame.
func frame(op ws.OpCode, final bool, payload string) string {
	return string(ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(op, final, []byte(payload)))))
}

// subscribe follows a marbles game so many times over one STOMP connection.
func (l link) subscribe(game string, times int) error {
	frames := []byte("CONNECT\naccept-version:1.2\n\n\x00")
	for id := range times {
		frames = fmt.Appendf(frames, "SUBSCRIBE\nid:%d\ndestination:/topic/gamestate/%s\nreceipt:%[1]d\n\n\x00", id, game)
	}
	err := l.write(frame(ws.OpText, true, string(frames)))
	for confirmed := 0; err == nil && confirmed < times; {
		var reply []byte
		reply, err = wsutil.ReadServerText(l)
		if bytes.HasPrefix(reply, []byte("ERROR")) {
			return fmt.Errorf("subscribing: %.200q", reply)
		}
		if bytes.HasPrefix(reply, []byte("RECEIPT")) {
			confirmed++
		}
	}
	return err
}
