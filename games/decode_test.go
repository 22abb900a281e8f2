package games_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/internal/playtest"
)

type (
	point struct {
		X int `json:"x"`
	}
	order struct {
		N     int            `json:"n"`
		Small uint8          `json:"small,omitempty"`
		Ratio *float32       `json:"ratio,omitempty"`
		Text  string         `json:"text,omitempty"`
		Suit  string         `json:"suit,omitempty" enum:"red,black"`
		Pass  bool           `json:"pass,omitempty"`
		Path  []point        `json:"path,omitempty"`
		Pair  [2]int         `json:"pair,omitzero"`
		Gifts map[string]int `json:"gifts,omitempty"`
	}
)

// echo starts a game whose state is the last move.
func echo(t testing.TB) *playtest.Match {
	return playtest.Start(t, games.New(rulesOf[none](order{}, func(s *order, m order) error { *s = m; return nil })), `{}`, 1, 0, 1)
}

var goodMoves = map[string]string{
	" {\n\"n\" : -3 } ":                    `{"n":-3}`,
	`{"n":3.0,"small":2e2}`:                `{"n":3,"small":200}`,
	`{"\u006e":1,"text":"a\"},:\\"}`:       `{"n":1,"text":"a\"},:\\"}`,
	`{"n":1,"ratio":0.5,"pass":true}`:      `{"n":1,"ratio":0.5,"pass":true}`,
	`{"n":1,"ratio":null,"suit":"red"}`:    `{"n":1,"suit":"red"}`,
	`{"path":[ {"x":1}, {"x":2} ],"n":0}`:  `{"n":0,"path":[{"x":1},{"x":2}]}`,
	`{"n":1,"pair":[4,5],"gifts":{"a":1}}`: `{"n":1,"pair":[4,5],"gifts":{"a":1}}`,
	`{"n":9007199254740991,"path":[ ]}`:    `{"n":9007199254740991}`,
}

func TestMovesAreDecoded(t *testing.T) {
	m := echo(t)
	for move, want := range goodMoves {
		m.Play(0, "%s", move)
		m.Sees(0, want)
	}
}

func TestBadMovesAreExplained(t *testing.T) {
	m := echo(t)
	for move, why := range map[string]string{
		``:                         "a move must be an object",
		`null`:                     "a move must be an object",
		`[1]`:                      "a move must be an object",
		`"{\"n\":1}"`:              "a move must be an object (fields: n, small,",
		`{}`:                       "n is missing",
		`{"n":null}`:               "n is missing",
		`{"N":1}`:                  `unknown field "N" (fields: n, small,`,
		`{"n":1,"n":2}`:            "n is given twice",
		`{"n":"1"}`:                "n must be a whole number",
		`{"n":1.5}`:                "n must be a whole number",
		`{"n":true}`:               "n must be a whole number",
		`{"n":1e999}`:              "n is too large",
		`{"n":-9007199254740993}`:  "n is too small",
		`{"n":1,"small":256}`:      "small is too large",
		`{"n":1,"small":-1}`:       "small is too small",
		`{"n":1,"ratio":1e99}`:     "ratio is too large",
		`{"n":1,"ratio":[]}`:       "ratio must be a number",
		`{"n":1,"text":5}`:         "text must be text",
		`{"n":1,"suit":"blue"}`:    "suit must be one of: red, black",
		`{"n":1,"pass":1}`:         "pass must be true or false",
		`{"n":1,"path":{}}`:        "path must be a list",
		`{"n":1,"path":[null]}`:    "each item of path must be an object (fields: x)",
		`{"n":1,"path":[{"y":1}]}`: `unknown field "y"`,
		`{"n":1,"pair":[1,2,3]}`:   "pair must be a list of 2",
		`{"n":1,"gifts":{"a":""}}`: "gifts is not in the form",
	} {
		m.Refuse(0, move, why)
	}
	m.Refuse(0, fmt.Sprintf(`{"%0999d":1}`, 0), fmt.Sprintf(`"%032d" (`, 0))
}

// FuzzMove checks that a move is refused, or read as encoding/json reads it.
func FuzzMove(f *testing.F) {
	for move := range goodMoves {
		f.Add([]byte(move))
	}
	m := echo(f)
	f.Fuzz(func(t *testing.T, move []byte) {
		s, err := m.Apply(games.Input{Move: move}, games.Context{})
		if err != nil && !errors.As(err, new(games.Illegal)) {
			t.Fatal(err)
		}
		var want order
		if err == nil && json.Unmarshal(move, &want) == nil && !reflect.DeepEqual(*games.Peek[order](s), want) {
			t.Errorf("got %s, want %+v", s.View(0), want)
		}
	})
}

type settings struct {
	Size  int    `json:"size" default:"5" min:"1" max:"9" title:"Size" description:"How big."`
	Mode  string `json:"mode" default:"calm" enum:"calm,wild"`
	Hints bool   `json:"hints" default:"true"`
}

func TestOptions(t *testing.T) {
	g := games.New(rulesOf[settings](0, func(*int, none) error { return nil }))
	const schema = `{"type":"object","properties":{` +
		`"size":{"type":"integer","title":"Size","description":"How big.","default":5,"minimum":1,"maximum":9},` +
		`"mode":{"type":"string","default":"calm","enum":["calm","wild"]},` +
		`"hints":{"type":"boolean","default":true}},"additionalProperties":false}`
	if got := string(g.Info().Options); got != schema {
		t.Errorf("the schema is %s", got)
	}
	const defaults = `{"size":5,"mode":"calm","hints":true}`
	for options, want := range map[string]string{
		``:                              defaults,
		`null`:                          defaults,
		`{"hints":null, "size": 5.0}`:   defaults,
		`{"hints":false,"mode":"wild"}`: `{"size":5,"mode":"wild","hints":false}`,
		`{"size":10}`:                   "size must be a whole number from 1 to 9",
		`{"size":1e999}`:                "size must be a whole number from 1 to 9",
		`{"colour":1}`:                  `unknown option "colour" (options: size, mode, hints)`,
		`[]`:                            "the options must be an object",
		`{"size":`:                      "the options must be an object",
	} {
		config, err := g.Configure([]byte(options))
		if string(config.Options) != want && fmt.Sprint(err) != want {
			t.Errorf("%s: got %s, %v; want %s", options, config.Options, err, want)
		}
	}
}
