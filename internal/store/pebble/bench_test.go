//go:build unix

package pebble

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/parlor/parlor/internal/store"
)

const groupSize = 100

// noise compresses about as well as a game's state.
var noise = func() (b []byte) {
	for random := rand.New(rand.NewPCG(1, 1)); len(b) < 1<<20; {
		b = fmt.Appendf(b, `{"seat":%d,"move":"%x"}`, random.IntN(8), random.Uint32())
	}
	return b
}()

// move returns a room's next change: a snapshot and a log entry, and now and then a trim.
func move(room *store.Change) *store.Change {
	at := rand.IntN(len(noise) - 400)
	room.From, room.To = room.To, store.Revision{Epoch: 1, Seq: room.To.Seq + 1}
	room.Value, room.Entry = noise[at:at+250], store.Entry{Seq: room.To.Seq, Data: noise[at+250 : at+380]}
	if room.TrimLog = 0; room.To.Seq%200 == 0 {
		room.TrimLog = room.To.Seq - 199
	}
	return room
}

func newRooms(n int) []store.Change {
	all := make([]store.Change, n)
	for i := range all {
		all[i].Key = fmt.Sprintf("room/%06X", uint32(i)*2654435761&0xffffff)
	}
	return all
}

// measureCPU reports the whole process's CPU time, flushes and compactions included.
func measureCPU(b *testing.B, run func()) {
	used := func() int64 {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	b.ReportAllocs()
	b.ResetTimer()
	before := used()
	run()
	b.StopTimer()
	b.ReportMetric(float64(used()-before)/float64(b.N), "cpu-ns/op")
}

// commitAll has a group's worth of goroutines make n commits, taking the rooms in turn.
func commitAll(b *testing.B, s *Store, all []store.Change, n int) (sampled []time.Duration) {
	var players sync.WaitGroup
	var made atomic.Int64
	for p := range groupSize {
		players.Go(func() {
			for i := p; made.Add(1) <= int64(n); i = (i + groupSize) % len(all) {
				var start time.Time
				if p == 0 {
					start = time.Now()
				}
				if err := s.Commit(b.Context(), move(&all[i])); err != nil {
					b.Error(err)
					return
				}
				if p == 0 {
					sampled = append(sampled, time.Since(start))
				}
			}
		})
	}
	players.Wait()
	return sampled
}

// BenchmarkPaced has 4,000 rooms move once a second each, where the syncs are most of the cost.
func BenchmarkPaced(b *testing.B) {
	s, all := open(b, b.TempDir(), Options{}), newRooms(4000)
	commitAll(b, s, all, len(all))
	waits := make([]time.Duration, b.N)
	measureCPU(b, func() {
		var players sync.WaitGroup
		start, every := time.Now(), time.Second/time.Duration(len(all))
		for first := range min(b.N, len(all)) {
			time.Sleep(time.Until(start.Add(time.Duration(first) * every)))
			players.Go(func() {
				for i := first; i < b.N; i += len(all) {
					time.Sleep(time.Until(start.Add(time.Duration(i) * every)))
					sent := time.Now()
					if err := s.Commit(b.Context(), move(&all[first])); err != nil {
						b.Error(err)
						return
					}
					waits[i] = time.Since(sent)
				}
			})
		}
		players.Wait()
	})
	slices.Sort(waits)
	b.ReportMetric(float64(waits[b.N/2].Microseconds()), "p50-µs")
}

func BenchmarkCommit(b *testing.B) {
	for _, n := range []int{500, 4000, 40_000} {
		b.Run(fmt.Sprint("rooms=", n), func(b *testing.B) {
			s, all := open(b, b.TempDir(), Options{}), newRooms(n)
			commitAll(b, s, all, n)
			var waits []time.Duration
			measureCPU(b, func() { waits = commitAll(b, s, all, b.N) })
			if slices.Sort(waits); len(waits) > 0 {
				b.ReportMetric(float64(waits[len(waits)*99/100].Microseconds()), "p99-µs")
			}
		})
	}
}

// BenchmarkPlainPebble is what the journal saves: the same changes written
// straight to Pebble, without even compare-and-set.
func BenchmarkPlainPebble(b *testing.B) {
	db, err := pebble.Open(b.TempDir(), &pebble.Options{Logger: logger{slog.New(slog.DiscardHandler)}})
	check(b, err)
	defer db.Close()
	all := newRooms(4000)
	measureCPU(b, func() {
		for i := 0; i < b.N; {
			batch := db.NewBatch()
			for end := i + groupSize; i < end; i++ {
				c := move(&all[i%len(all)])
				put(batch, plainKey(spaceRecord, c.Key), c.Value)
				put(batch, logKey(c.Key, c.Entry.Seq), c.Entry.Data)
				if c.TrimLog > 0 {
					removeRange(batch, logKey(c.Key, 0), logKey(c.Key, c.TrimLog))
				}
			}
			check(b, batch.Commit(pebble.Sync))
			check(b, batch.Close())
		}
	})
}

// BenchmarkOpen starts from a crash, with the journal nearly due for a fold.
func BenchmarkOpen(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		b.Run(fmt.Sprint("rooms=", n), func(b *testing.B) {
			dir, all := b.TempDir(), newRooms(n)
			s := open(b, dir, Options{})
			for i := range all {
				all[i].Index = &store.Index{Tags: []string{"all", "player/" + all[i].Key}, Due: s.Now() + int64(i)}
			}
			commitAll(b, s, all, n)
			for i := range all {
				all[i].Index = nil
			}
			commitAll(b, s, all, n)
			between(s, func() { _ = s.foldAll() })
			for unfolded := 0; unfolded < s.foldEvery*9/10; between(s, func() { unfolded = s.unfolded }) {
				rand.Shuffle(n, reflect.Swapper(all))
				commitAll(b, s, all, 500)
			}
			for b.Loop() {
				b.StopTimer()
				crashed := b.TempDir()
				check(b, s.db.Checkpoint(crashed+"/"+tablesName))
				for _, name := range append(journalNames[:], formatName) {
					check(b, vfs.Copy(vfs.Default, dir+"/"+name, crashed+"/"+name))
				}
				b.StartTimer()
				opened := open(b, crashed, Options{})
				b.StopTimer()
				check(b, opened.Close())
				b.StartTimer()
			}
		})
	}
}

// BenchmarkExpiry deletes rooms whose logs are in the tables, as the sweep does.
func BenchmarkExpiry(b *testing.B) {
	s, all := open(b, b.TempDir(), Options{}), newRooms((b.N/groupSize+1)*groupSize)
	commitAll(b, s, all, 3*len(all))
	between(s, func() { _ = s.foldAll() })
	measureCPU(b, func() {
		var sweepers sync.WaitGroup
		for share := range slices.Chunk(all, len(all)/groupSize) {
			sweepers.Go(func() {
				for _, room := range share {
					if err := s.Commit(b.Context(), &store.Change{Key: room.Key, From: room.To}); err != nil {
						b.Error(err)
					}
				}
			})
		}
		sweepers.Wait()
	})
}
