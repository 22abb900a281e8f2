package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

const (
	declarations = `
type Code string
const Full Code = "full"
type Player struct { Name string "json:\"name\""; Code Code }
func (Player) Rename(to string, codes ...Code) *Player { return nil }
type Store interface { Load(key string) map[Code][]Player }
type Rules[S any] struct { Start func() S }
`
	functions = `
func Open(s Store) error { return nil }
var Nobody Player
`
	aliases = `
import room "internal/room"
type ( Code = room.Code; Player = room.Player; Store = room.Store; Rules[S any] = room.Rules[S] )
const Full = room.Full
`
)

type imports map[string]*types.Package

func (i imports) Import(path string) (*types.Package, error) { return i[path], nil }

func compile(t *testing.T, path, source string, from imports) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", "package p\n"+source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := (&types.Config{Importer: from}).Check(path, files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

func TestChanges(t *testing.T) {
	released := describe([]*types.Package{compile(t, "rooms", declarations+functions, nil)}, nil)
	for _, c := range []struct{ change, from, to, breaks string }{
		{"nothing", "", "", ""},
		{"a new field", "Code Code }", "Code Code; Seat int }", ""},
		{"a new name for a type", "var Nobody", "type Alias = Player\nvar Nobody", ""},
		{"a parameter's name", "(to string", "(name string", ""},
		{"a function removed", "func Open", "func open", "rooms.Open func"},
		{"a function's result", "error { return nil }", "bool { return true }", "rooms.Open func"},
		{"a variable's type", "Nobody Player", "Nobody *Player", "rooms.Nobody var"},
		{"a constant's value", `"full"`, `"room_full"`, "rooms.Full const"},
		{"a constant's type", "Full Code", "Full", "rooms.Full const"},
		{"a field removed", "Name string", "name string", "rooms.Player.Name field"},
		{"a field's type", "Code Code }", "Code string }", "rooms.Player.Code field"},
		{"a field's JSON name", `\"name\"`, `\"nick\"`, "rooms.Player.Name in JSON"},
		{"a field moved to an embedded struct", "Code Code }", "base }\ntype base struct { Code Code }", "rooms.Player.Code can be set"},
		{"a method removed", "Rename", "rename", "rooms.Player.Rename method"},
		{"a method's receiver", "(Player)", "(*Player)", "rooms.Player.Rename method of the value"},
		{"a variadic parameter", "...Code", "[]Code", "rooms.Player.Rename method"},
		{"a method added to an interface", "interface {", "interface { Close();", "rooms.Store is interface"},
		{"a hidden method added to an interface", "interface {", "interface { close();", "rooms.Store is interface"},
		{"an interface's method", "key string", "key []byte", "rooms.Store.Load method"},
		{"a struct that stops being comparable", "Code Code }", "Code Code; tags []string }", "rooms.Player is comparable"},
		{"a generic struct's field", "func() S", "func() *S", "rooms.Rules.Start field"},
	} {
		t.Run(c.change, func(t *testing.T) {
			edit := func(source string) string { return strings.Replace(source, c.from, c.to, 1) }
			internal := imports{"internal/room": compile(t, "internal/room", edit(declarations), nil)}
			for place, pkg := range map[string]*types.Package{
				"in place":       compile(t, "rooms", edit(declarations+functions), nil),
				"behind aliases": compile(t, "rooms", aliases+edit(functions), internal),
			} {
				broken := missing(released, describe([]*types.Package{pkg}, released))
				found := slices.ContainsFunc(broken, func(fact string) bool { return strings.HasPrefix(fact, c.breaks) })
				if found != (c.breaks != "") {
					t.Errorf("%s, it broke %q; want %q", place, broken, c.breaks)
				}
			}
		})
	}
}
