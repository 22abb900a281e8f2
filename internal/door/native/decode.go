package native

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/wire/socketio"
	"github.com/parlor/parlor/rooms"
)

// A request has the fields of every event. Null counts as absent.
type request struct {
	Token    *string         `json:"token"`
	RoomID   *string         `json:"roomId"`
	Game     string          `json:"game"`
	Options  json.RawMessage `json:"options"`
	Name     string          `json:"name"`
	Public   bool            `json:"public"`
	Password string          `json:"password"`
	Spectate bool            `json:"spectate"`
	Move     json.RawMessage `json:"move"`
	MoveID   string          `json:"moveId"`
	Match    *uint64         `json:"match"`
	From     uint64          `json:"from"`
	Seat     *int            `json:"seat"`
	Level    games.Level     `json:"level"`
	Cursor   string          `json:"cursor"`
	Text     string          `json:"text"`
}

func decode(e *socketio.Event) (*request, error) {
	req := new(request)
	switch {
	case len(e.Attachments) > 0:
		return nil, rooms.Refuse(rooms.BadRequest, "%s takes no binary data", e.Name)
	case len(e.Args) == 0 || string(e.Args[0]) == "null":
		return req, nil
	case holdsObject(e.Args[0]):
		return nil, rooms.Refuse(rooms.BadRequest, "The request arrived as a JSON string; emit the object itself, not its text")
	case e.Args[0][0] != '{':
		return nil, rooms.Refuse(rooms.BadRequest, "%s takes one object", e.Name)
	}
	if err := json.Unmarshal(e.Args[0], req); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, rooms.Refuse(rooms.BadRequest, "%s must be %s", wrong.Field, kindNames[wrong.Type.Kind()])
		}
		return nil, rooms.Refuse(rooms.BadRequest, "The request is not valid JSON")
	}
	if string(req.Options) == "null" {
		req.Options = nil
	}
	return req, nil
}

var kindNames = map[reflect.Kind]string{
	reflect.String: "text",
	reflect.Bool:   "true or false",
	reflect.Int:    "a whole number",
	reflect.Uint64: "a whole number, and not negative",
}

func missing(field string) error { return rooms.Refuse(rooms.BadRequest, "%s is missing", field) }
