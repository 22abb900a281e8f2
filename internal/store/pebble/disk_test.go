package pebble

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// A fillable file system fails the writes to some files while it is full.
type fillable struct {
	vfs.FS
	full atomic.Bool
}

func newFillable(files vfs.FS, fails func(errorfs.Op) bool) *fillable {
	f := new(fillable)
	f.FS = errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
		frees := op.Kind == errorfs.OpRemove || op.Kind == errorfs.OpFileClose
		if f.full.Load() && op.Kind.ReadOrWrite() == errorfs.OpIsWrite && !frees && fails(op) {
			return syscall.ENOSPC
		}
		return nil
	}))
	return f
}

func named(part string) func(errorfs.Op) bool {
	return func(op errorfs.Op) bool { return strings.Contains(op.Path, part) }
}

func isSync(op errorfs.Op) bool {
	return op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData
}

var failures = map[string]func(errorfs.Op) bool{
	"everything":    named(""),
	"syncs":         isSync,
	"tables":        named(".sst"),
	"table writes":  func(op errorfs.Op) bool { return named(".sst")(op) && op.Kind != errorfs.OpCreate },
	"manifest":      named("MANIFEST"),
	"manifest sync": func(op errorfs.Op) bool { return named("MANIFEST")(op) && isSync(op) },
	"markers":       named("marker"),
	"directory":     func(op errorfs.Op) bool { return strings.HasSuffix(op.Path, tablesName) },
}

// countUntilRefused checks that a store on a full disk soon refuses changes, and still serves reads.
func countUntilRefused(t *testing.T, s *Store, c *counter) {
	t.Helper()
	for range 10_000 {
		if err := c.step(t, s); errors.Is(err, syscall.ENOSPC) {
			if s.Check(t.Context()) == nil {
				t.Fatal("Check passes though a commit was refused")
			}
			c.verify(t, s, c.acknowledged.Load())
			return
		} else if err != nil {
			t.Fatal(err)
		}
	}
	t.Fatal("nothing was refused")
}

func TestFullDisk(t *testing.T) {
	for name, fails := range failures {
		if name == "markers" {
			continue // Pebble writes them only at its first flush, which Open waits for.
		}
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				memory := vfs.NewCrashableMem()
				files, c := newFillable(memory, fails), &counter{key: "room/a"}
				survivesPowerLoss := func() {
					t.Helper()
					c.verify(t, open(t, "data", Options{FS: memory.CrashClone(vfs.CrashCloneCfg{})}), c.acknowledged.Load())
				}
				s := open(t, "data", Options{FS: files, foldEvery: often})
				check(t, c.step(t, s))
				files.full.Store(true)
				countUntilRefused(t, s, c)
				time.Sleep(5 * heartbeat)
				if s.Check(t.Context()) == nil || c.step(t, s) == nil {
					t.Fatal("the store recovered though the disk is still full")
				}
				survivesPowerLoss()

				files.full.Store(false)
				time.Sleep(2 * heartbeat)
				check(t, s.Check(t.Context()))
				for range 50 {
					check(t, c.step(t, s))
				}
				survivesPowerLoss()

				files.full.Store(true)
				countUntilRefused(t, s, c)
				check(t, s.Close())
				survivesPowerLoss()
			})
		})
	}
}

func TestOpenOnFullDisk(t *testing.T) {
	for name, fails := range failures {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				files, c := newFillable(vfs.NewMem(), fails), &counter{key: "room/a"}
				for range 2 { // a new folder, then one with data
					files.full.Store(true)
					_, err := Open("data", Options{FS: files})
					wantMessage(t, err, "cannot write to the data folder data")
					files.full.Store(false)
					s := open(t, "data", Options{FS: files})
					c.verify(t, s, c.acknowledged.Load())
					check(t, c.step(t, s))
					check(t, s.Close())
				}
			})
		})
	}
}

// metered reports the free space that it is told to.
type metered struct {
	vfs.FS
	free atomic.Uint64
}

func (m *metered) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{TotalBytes: 1 << 30, AvailBytes: m.free.Load()}, nil
}

func TestRefusesBeforeTheLastSpaceIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files, c := &metered{FS: vfs.NewMem()}, &counter{key: "room/a"}
		files.free.Store(1 << 20)
		s := open(t, "data", Options{FS: files})
		wantMessage(t, s.Check(t.Context()), "the disk is full")
		wantMessage(t, c.step(t, s), "the disk is full")
		files.free.Store(100 << 20)
		time.Sleep(2 * heartbeat)
		check(t, s.Check(t.Context()))
		check(t, c.step(t, s))
	})
}

// Otherwise everyone whose moves were refused would have lost on time.
func TestClockStopsWhileChangesAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files := newFillable(vfs.NewMem(), failures["everything"])
		s := open(t, "data", Options{FS: files})
		start := s.Now()
		files.full.Store(true)
		time.Sleep(time.Hour + heartbeat/2)
		if ran := s.Now() - start; ran != heartbeat.Milliseconds() {
			t.Fatalf("the clock ran for %d ms", ran)
		}
		files.full.Store(false)
		time.Sleep(10 * heartbeat)
		if ran := s.Now() - start; ran != (10*heartbeat + heartbeat/2).Milliseconds() {
			t.Fatalf("the clock has run for %d ms in all", ran)
		}
	})
}

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Fatalf("got %v, want %q in the error", err, want)
	}
}
