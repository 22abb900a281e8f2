package native

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"unicode/utf8"

	"github.com/parlor/parlor/internal/wire/socketio"
)

func decoded(arg string) (request, error) {
	var req request
	err := req.decode(&socketio.Event{Name: "test", Args: []json.RawMessage{[]byte(arg)}})
	return req, err
}

func TestDecode(t *testing.T) {
	got, err := decoded(`{ "room\u0049d" : "a\"b", "move": {"x": [1, "}"]}, "match": 2.0, "seat": 0, "public": true, "name": null, "later": {"token": 1} }`)
	want := request{
		roomID: optional[string]{`a"b`, true}, move: []byte(`{"x": [1, "}"]}`),
		match: optional[int]{2, true}, seat: optional[int]{0, true}, public: true,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for arg, want := range map[string]string{
		`{"roomId":42}`:    "roomId must be text",
		`{"public":"yes"}`: "public must be true or false",
		`{"match":0}`:      "match must be a whole number, counted from 1",
		`{"seat":"1"}`:     "seat must be a whole number, counted from 0",
		`{"seat":1e30}`:    "seat must be a whole number, counted from 0",
		`[]`:               "test takes one object",
		`" {\"a\":1}"`:     "The request arrived as a JSON string; emit the object itself, not its text",
	} {
		if _, err := decoded(arg); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", arg, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"roomId":"a\n","move":[{"b":1}],"match":1}`))
	f.Fuzz(func(t *testing.T, arg []byte) {
		arg = bytes.TrimSpace(arg)
		if !json.Valid(arg) || !utf8.Valid(arg) || bytes.Count(arg, []byte("["))+bytes.Count(arg, []byte("{")) > socketio.MaxDepth {
			return // the wire lets none of these through
		}
		req, err := decoded(string(arg))
		var members map[string]json.RawMessage
		if err != nil || json.Unmarshal(arg, &members) != nil {
			return
		}
		var id string
		if raw := members["roomId"]; raw != nil && string(raw) != "null" && (json.Unmarshal(raw, &id) != nil || req.roomID.value != id) {
			t.Errorf("%s: roomId is %q", arg, req.roomID.value)
		}
		if raw := members["move"]; raw != nil && string(raw) != "null" && !bytes.Equal(raw, req.move) {
			t.Errorf("%s: move is %s", arg, req.move)
		}
	})
}
