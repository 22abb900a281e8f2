package native

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"

	"github.com/parlor/parlor/internal/jsonscan"
	"github.com/parlor/parlor/internal/wire/socketio"
	"github.com/parlor/parlor/rooms"
)

// A request has the fields of every event. Null counts as absent.
type request struct {
	token, roomID        optional[string]
	game, name, password string
	level, cursor, text  string
	moveID               string
	options, move        json.RawMessage // valid only while the event is
	public, spectate     bool
	match, seat, from    optional[int]
}

type optional[T any] struct {
	value T
	set   bool
}

// decode reads an event's object. Every move comes through here, and
// encoding/json would cost it as much as the rules do.
func (req *request) decode(e *socketio.Event) error {
	switch {
	case len(e.Attachments) > 0:
		return rooms.Refuse(rooms.BadRequest, "%s takes no binary data", e.Name)
	case len(e.Args) == 0 || jsonscan.IsNull(e.Args[0]):
		return nil
	case holdsObject(e.Args[0]):
		return rooms.Refuse(rooms.BadRequest, "The request arrived as a JSON string; emit the object itself, not its text")
	case e.Args[0][0] != '{':
		return rooms.Refuse(rooms.BadRequest, "%s takes one object", e.Name)
	}
	for name, value := range jsonscan.Members(e.Args[0]) {
		if jsonscan.IsNull(value) {
			continue
		}
		if want := req.set(name, value); want != "" {
			return rooms.Refuse(rooms.BadRequest, "%s must be %s", name, want)
		}
	}
	return nil
}

// set stores a field, or says what its value should have been. It ignores
// fields that it does not know, so that a newer client can talk to it.
func (req *request) set(name, value []byte) (want string) {
	switch string(name) {
	case "token":
		req.token.set = true
		return setText(&req.token.value, value)
	case "roomId":
		req.roomID.set = true
		return setText(&req.roomID.value, value)
	case "game":
		return setText(&req.game, value)
	case "name":
		return setText(&req.name, value)
	case "password":
		return setText(&req.password, value)
	case "level":
		return setText(&req.level, value)
	case "cursor":
		return setText(&req.cursor, value)
	case "text":
		return setText(&req.text, value)
	case "moveId":
		return setText(&req.moveID, value)
	case "public":
		return setFlag(&req.public, value)
	case "spectate":
		return setFlag(&req.spectate, value)
	case "match":
		return setCount(&req.match, value, 1)
	case "seat":
		return setCount(&req.seat, value, 0)
	case "from":
		return setCount(&req.from, value, 0)
	case "options":
		req.options = value
	case "move":
		req.move = value
	}
	return ""
}

func setText(field *string, value []byte) (want string) {
	text, ok := jsonscan.Unquote(value)
	if !ok {
		return "text"
	}
	*field = string(text)
	return ""
}

func setFlag(field *bool, value []byte) (want string) {
	if *field = string(value) == "true"; !*field && string(value) != "false" {
		return "true or false"
	}
	return ""
}

// setCount also takes 2.0, which is how some languages write 2.
func setCount(field *optional[int], value []byte, least int) (want string) {
	n, err := strconv.ParseFloat(string(value), 64)
	if err != nil || n != math.Trunc(n) || n < float64(least) || n > math.MaxInt32 {
		return "a whole number, counted from " + strconv.Itoa(least)
	}
	*field = optional[int]{int(n), true}
	return ""
}

// holdsObject reports whether arg is a string with a JSON object in it, which
// is what clients in typed languages send by mistake.
func holdsObject(arg []byte) bool {
	text, ok := jsonscan.Unquote(arg)
	return ok && bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && json.Valid(text)
}

func missing(field string) error { return rooms.Refuse(rooms.BadRequest, "%s is missing", field) }
