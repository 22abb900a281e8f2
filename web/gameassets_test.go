package web_test

import (
	"net/http"
	"testing"
	"testing/fstest"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/web"
)

func TestGameAssets(t *testing.T) {
	files := fstest.MapFS{}
	for _, name := range []string{"deal.mp3", "cards/Ace of spades.PNG", "level.dat", ".env", ".git/config"} {
		files[name] = &fstest.MapFile{Data: []byte("<html>0123456789")}
	}
	registry := new(games.Registry)
	registry.Put(described{info: games.Info{Name: "duel", Assets: files}})
	registry.Put(described{info: games.Info{Name: "bare"}})
	h := web.Handler(registry)

	for name, want := range map[string]string{"deal.mp3": "audio/mpeg", "cards/Ace%20of%20spades.PNG": "image/png", "level.dat": "application/octet-stream"} {
		if w := get(t, h, "/games/duel/assets/"+name); w.Header().Get("Content-Type") != want || w.Body.String() != "<html>0123456789" {
			t.Errorf("%s: %d %q as %s, want %s", name, w.Code, w.Body, w.Header().Get("Content-Type"), want)
		}
	}
	for _, name := range []string{"duel/assets/", "duel/assets/cards", "duel/assets/.env", "duel/assets/.git/config", "duel/assets/cards%2f..%2fdeal.mp3", "bare/assets/a", "none/assets/a"} {
		if w := get(t, h, "/games/"+name); w.Code != http.StatusNotFound {
			t.Errorf("%s: %d, want 404", name, w.Code)
		}
	}

	const sound = "/games/duel/assets/deal.mp3"
	if w := get(t, h, sound, "Range", "bytes=6-8"); w.Code != http.StatusPartialContent || w.Body.String() != "012" {
		t.Errorf("a range: %d %q", w.Code, w.Body)
	}
	tag := get(t, h, sound).Header().Get("ETag")
	if w := get(t, h, sound, "If-None-Match", tag); w.Code != http.StatusNotModified {
		t.Errorf("with its own ETag: %d, want 304", w.Code)
	}
	files["deal.mp3"].Data = []byte("edited")
	if w := get(t, h, sound, "If-None-Match", tag); w.Body.String() != "edited" {
		t.Errorf("after an edit: %d %q", w.Code, w.Body)
	}
}
