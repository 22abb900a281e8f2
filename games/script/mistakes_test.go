//go:build !race

package script_test

import (
	"testing"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/games/script"
)

func TestCommonMistakesAreNamed(t *testing.T) {
	for rules, want := range map[string]string{
		`module.exports = {}`:                                  "test.js:1: ReferenceError: 'module' is not defined: the rules are one ES module",
		with(`async move() {}`):                                "test.js:2: move() cannot be async",
		with(`view: (s, seat) => [[], []][seat].length`):       "test.js:2: TypeError: cannot read property 'length' of undefined, in the view for a spectator",
		with(`deadline: () => 30000, timeout() {}`):            "test.js:2: deadline() must return a time",
		with(`setup: () => structuredClone({ s: new Set() })`): "test.js:2: TypeError: structuredClone copies only plain JSON",
	} {
		game, err := script.Compile(script.Source{Name: "test", Rules: []byte(rules), Verbose: true})
		if err == nil {
			_, err = game.Start(games.Table{Options: []byte(`{}`), Seats: []int{0, 1}}, games.Context{Now: now})
		}
		failed(t, err, want)
	}
}

func TestCommonHabitsWork(t *testing.T) {
	state, _ := start(t, compile(t, with(`setup: () => ({ list: [] }),
		move(s) { const next = structuredClone(s); next.list.push(s.list.length); console.table(s); return next },
		outcome: (s) => s.list.length > 1 && { winners: [0] }, deadline: () => false, timeout() {}`)), 0, 1)
	state = play(t, play(t, state, 0, `{}`), 0, `{}`)
	equal(t, []any{state.View(0), state.Status().Outcome}, `[{"list":[0,1]},{"winners":[0],"reason":"win"}]`)
}

func TestANullOptionTakesItsDefault(t *testing.T) {
	game := compile(t, with(`options: { properties: { size: { type: "integer", default: 3 }, name: { type: "string" } } }`))
	config, err := game.Configure([]byte(`{"size":null,"name":null}`))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, config.Options, `{"size":3,"turnSeconds":0}`)
}

// The sandbox puts a proxy among an array's prototypes.
func TestArraysBehaveAsUsual(t *testing.T) {
	got := evaluate(t, `(() => {
		const a = [1], keys = [];
		a[2] = 3; a.push(4); a.note = 5;
		for (const key in a) keys.push(key);
		return [keys, a instanceof Object, a.hasOwnProperty(1), 1 in a, "valueOf" in a, [][0] ?? 0, a.map((n) => n * 2), String(a)];
	})()`)
	if want := `[["0","2","3","note"],true,false,false,true,0,[2,null,6,8],"1,,3,4"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
