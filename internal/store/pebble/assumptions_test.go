package pebble

import (
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/parlor/parlor/internal/store/storetest"
)

// Pebble promises none of what these tests check, and the store relies on it.

// disk.Create tells by a file's name whether Pebble survives failing to write it.
func TestPebbleNamesItsFilesAsBefore(t *testing.T) {
	var mu sync.Mutex
	created := map[string]bool{}
	memory, digits := vfs.NewMem(), regexp.MustCompile(`\d+`)
	files := errorfs.Wrap(memory, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpCreate && memory.PathBase(memory.PathDir(op.Path)) == tablesName {
			mu.Lock()
			defer mu.Unlock()
			created[digits.ReplaceAllString(memory.PathBase(op.Path), "N")] = true
		}
		return nil
	}))
	s := open(t, "data", Options{FS: files, foldEvery: often})
	storetest.NewModel(1).Play(t, s, 200)
	check(t, s.Close())
	want := []string{"MANIFEST-N", "N.log", "N.sst", "marker.format-version.N.N", "marker.manifest.N.MANIFEST-N", "temporary.N.dbtmp"}
	if got := slices.Sorted(maps.Keys(created)); !slices.Equal(got, want) {
		t.Fatalf("Pebble created %q, want %q", got, want)
	}
}

func TestPebbleWordsAnEmptyFlushAsBefore(t *testing.T) {
	ended := make(chan error, 1)
	db, err := pebble.Open("tables", &pebble.Options{
		FS: vfs.NewMem(), DisableWAL: true, Logger: logger{slog.New(slog.DiscardHandler)},
		EventListener: &pebble.EventListener{FlushEnd: func(info pebble.FlushInfo) { ended <- info.Err }},
	})
	check(t, err)
	defer db.Close()
	check(t, db.Flush())
	if err := <-ended; err == nil || err.Error() != nothingToFlush {
		t.Fatalf("the flush ended with %v", err)
	}
}
