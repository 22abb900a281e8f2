package main

import (
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/parlor/parlor/"

// mayImport is the architecture. A part is a folder with all below it; "x/" is
// all below x, and "x" is that one package. A part may import its own packages,
// and what it lists.
var mayImport = map[string][]string{
	".":                   {"internal/cli"},
	"internal/cli":        {"server", "games/script", "internal/config", "internal/gamecmd", "internal/plugins", "internal/probe", "internal/workbench"},
	"server":              {"internal/background", "internal/outbox", "games", "games/", "rooms", "web", "internal/door/", "internal/store/", "internal/wire/", "internal/config", "internal/defaults", "internal/edge", "internal/metrics", "internal/plugins", "internal/qr", "internal/relay", "internal/throttle", "internal/history", "internal/signin", "internal/webhook"},
	"internal/door":       {"internal/store", "rooms", "games", "games/", "internal/wire/", "internal/edge", "internal/plugins", "internal/throttle", "internal/history", "internal/signin", "internal/webhook"},
	"internal/store":      {"internal/throttle"},
	"rooms":               {"games", "internal/background", "internal/bots", "internal/chat", "internal/defaults", "internal/lobby", "internal/outbox", "internal/presence", "internal/room", "internal/rulebook", "internal/store", "internal/throttle"},
	"internal/bots":       {"games", "internal/background", "internal/room", "internal/throttle"},
	"internal/lobby":      {"internal/background", "internal/chat", "internal/room", "internal/store"},
	"internal/presence":   {"internal/background", "internal/room", "internal/store"},
	"internal/rulebook":   {"games", "internal/room", "internal/store"},
	"internal/outbox":     {"internal/background", "internal/store"},
	"internal/chat":       {"internal/room"},
	"internal/room":       {"games"},
	"internal/background": {},
	"internal/gamecmd":    {"games", "games/", "internal/plugins", "internal/scenario"},
	"internal/workbench":  {"games", "games/script", "web", "internal/bundle", "internal/csp", "internal/plugins", "internal/scenario"},
	"internal/scenario":   {"games", "games/script", "internal/bundle"},
	"internal/csp":        {},
	"internal/plugins":    {"games", "games/script", "internal/bundle"},
	"internal/bundle":     {},
	"internal/relay":      {"internal/wire/", "internal/edge", "internal/throttle"},
	"internal/edge":       {"internal/throttle"},
	"web":                 {"games", "internal/csp", "internal/qr"},
	"internal/qr":         {"internal/edge", "internal/throttle"},
	"games":               {},
	"games/script":        {"games", "games/internal/pace", "internal/background"},
	"internal/wire":       {"internal/throttle"},
	"internal/config":     {},
	"internal/defaults":   {},
	"internal/jsonappend": {},
	"internal/jsonscan":   {},
	"internal/metrics":    {},
	"internal/probe":      {},
	"internal/srcmap":     {},
	"internal/throttle":   {},
	"internal/signin":     {"rooms", "internal/throttle"},
	"internal/history":    {"rooms", "internal/store"},
	"internal/webhook":    {"rooms", "internal/background", "internal/outbox", "internal/store", "internal/throttle"},
}

// anyoneMayImport are packages that import nothing of Parlor's.
var anyoneMayImport = []string{"internal/jsonappend", "internal/jsonscan", "internal/srcmap"}

// Tests may import what they like, and these folders are not part of the program.
var outside = []string{"bench", "examples", "node_modules", "testdata", "tools"}

func TestImportsRunOneWay(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() && file != "." && (name[0] == '.' || slices.Contains(outside, name)) {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		part := partOf(path.Dir(filepath.ToSlash(file)))
		for _, spec := range source.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				if checked++; !allowed(part, imported) {
					t.Errorf("%s imports %s, which %q may not", file, imported, part)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

// partOf gives a folder that is in no part the rights of main, which are few.
func partOf(dir string) string {
	for mayImport[dir] == nil {
		dir = path.Dir(dir)
	}
	return dir
}

func allowed(part, imported string) bool {
	if slices.Contains(anyoneMayImport, imported) {
		return true
	}
	return part != "." && partOf(imported) == part || slices.ContainsFunc(mayImport[part], func(rule string) bool {
		return imported == rule || strings.HasSuffix(rule, "/") && strings.HasPrefix(imported, rule)
	})
}

// The room is given the time and its randomness, and is never shared while it changes.
func TestTheRoomIsPure(t *testing.T) {
	pkg, err := build.ImportDir("internal/room", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, imported := range pkg.Imports {
		top, _, _ := strings.Cut(imported, "/")
		if slices.Contains([]string{"context", "log", "net", "os", "sync", "time"}, top) || strings.Contains(imported, "/rand") {
			t.Errorf("internal/room imports %s", imported)
		}
	}
}
