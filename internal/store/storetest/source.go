package storetest

import (
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/parlor/parlor/internal/store"
)

// longAgo is a time that no clock reaches by itself.
const longAgo = 1_000_000_000_000

// RunSource checks a store's [store.Source]. Both functions open the same
// store, which has never been opened before.
func RunSource[S interface {
	store.Store
	io.Closer
}](t *testing.T, open func() (S, error), openSource func() (store.Source, error)) {
	s := subject{TB: t}
	for range 2 { // The first try must have made nothing.
		if _, err := openSource(); !errors.Is(err, store.ErrNoData) {
			t.Fatalf("opening a source that never held data: %v", err)
		}
	}
	live, err := open()
	s.must(err)
	m := NewModel(2)
	m.Play(t, live, 100)
	if live.Bus() != nil { // A folder's lock keeps out only other processes.
		if _, err := openSource(); !errors.Is(err, store.ErrInUse) {
			t.Errorf("opening a source that is in use: %v", err)
		}
	}
	s.must(live.SetClock(t.Context(), longAgo))
	s.must(live.Close())

	var readings []int64
	for range 2 {
		source, err := openSource()
		s.must(err)
		readings = append(readings, source.Now())
		m.VerifySource(t, source)
		readings = append(readings, source.Now())
		s.must(source.Close())
	}
	if len(slices.Compact(readings)) != 1 {
		t.Fatalf("a source's clock moved: %d", readings)
	}
	s.wantTime(readings[0], longAgo)
}

// VerifySource fails the test unless the source holds exactly what the model does.
func (m *Model) VerifySource(tb testing.TB, source store.Source) {
	tb.Helper()
	s, counts := subject{TB: tb}, map[string]int{}
	s.wantKeys(source, 4, slices.Sorted(maps.Keys(m.records))...)
	for key, want := range m.records {
		record, errLoad := source.Load(s.Context(), key)
		log, errLog := source.Log(s.Context(), key, 0, all)
		s.must(errors.Join(errLoad, errLog))
		if !reflect.DeepEqual(record, want.Record) || !sameEntries(log, want.log) {
			s.Fatalf("%q is %v with the log %.20v, want %v and %.20v", key, record, log, want.Record, want.log)
		}
		s.wantIndex(source, key, want.Index)
		counts[store.Kind(key)]++
	}
	for _, kind := range modelKinds {
		if got, err := source.Count(s.Context(), kind); err != nil || got != counts[kind] {
			s.Fatalf("Count(%q) = %d, %v, want %d", kind, got, err, counts[kind])
		}
	}
}

func (s subject) wantKeys(from store.Reader, limit int, want ...string) {
	s.Helper()
	var got []string
	for cursor, first := "", true; first || cursor != ""; first = false {
		keys, next, err := from.Keys(s.Context(), cursor, limit)
		s.must(err)
		got, cursor = append(got, keys...), next
	}
	if !slices.Equal(set(got), want) {
		s.Fatalf("Keys lists %q, want %q", got, want)
	}
}

func (s subject) wantIndex(from store.Reader, key string, want store.Index) {
	s.Helper()
	got, err := from.Index(s.Context(), key)
	s.must(err)
	if got.Due != want.Due || got.KeepTags || !slices.Equal(set(got.Tags), set(want.Tags)) {
		s.Fatalf("Index(%q) = %#v, want %#v", key, got, want)
	}
}

func set(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func (s subject) wantTime(got, setTo int64) {
	s.Helper()
	if got < setTo || got > setTo+time.Minute.Milliseconds() {
		s.Fatalf("the clock reads %d, soon after it was set to %d", got, setTo)
	}
}

func setClock(s subject) {
	for _, now := range []int64{longAgo, 3 * longAgo} {
		s.must(s.store.SetClock(s.Context(), now))
		s.wantTime(s.store.Now(), now)
	}
}
