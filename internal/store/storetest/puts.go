package storetest

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/parlor/parlor/internal/store"
)

// Commit stores a change with its puts, or by itself if there are none.
func Commit(tb testing.TB, s store.Store, c *store.Change, puts []store.Put) error {
	tb.Helper()
	if len(puts) == 0 {
		return s.Commit(tb.Context(), c)
	}
	batcher, ok := s.(store.Batcher)
	if !ok {
		tb.Fatalf("%T is no store.Batcher", s)
	}
	return batcher.CommitWith(tb.Context(), c, puts)
}

func (s subject) commitWith(c store.Change, puts ...store.Put) {
	s.Helper()
	s.must(Commit(s, s.store, &c, puts))
}

func result(name string, due int64, tags ...string) store.Put {
	return store.Put{Key: "result/" + name, To: rev(1), Value: []byte(name), Index: store.Index{Tags: tags, Due: due}}
}

func putsGoWithTheirChange(s subject) {
	s.commitWith(store.Change{Key: "room/a", To: rev(1), Index: &store.Index{Tags: []string{"x"}, Due: 9}}, result("1", 5, "x", "y"))
	s.commitWith(store.Change{Key: "room/a", From: rev(1), To: rev(2)}, result("2", 0), result("3", 4, "y"))
	err := Commit(s, s.store, &store.Change{Key: "room/a", From: rev(1), To: rev(3)}, []store.Put{result("lost", 1, "x")})
	if !errors.Is(err, store.ErrConflict) {
		s.Fatalf("CommitWith = %v, want a conflict", err)
	}
	s.wantRecord("result/lost", none, "")
	s.wantRecord("room/a", rev(2), "")
	s.wantTagged("x", "", all, "result/1", "room/a")
	s.wantDue(9, all, "result/3", "result/1", "room/a")

	last := result("4", 6, "y")
	s.commitWith(store.Change{Key: "room/a", From: rev(2)}, last)
	clear(last.Value)
	clear(last.Index.Tags)
	s.wantRecord("result/4", rev(1), "4")
	s.wantCount("room", 0)
	s.wantCount("result", 4)

	s.commit(store.Change{Key: "result/1", From: rev(1)})
	s.wantTagged("y", "", all, "result/3", "result/4")
	s.wantDue(9, all, "result/3", "result/4")
	s.wantCount("result", 3)
}

func putReplacesARecordWhole(s subject) {
	s.commit(store.Change{Key: "result/1", To: rev(7), Entry: entry(7, "old"), Index: &store.Index{Tags: []string{"old", "both"}, Due: 5}})
	s.commitWith(store.Change{Key: "room/a", To: rev(1)}, result("1", 0, "both", "new"))
	s.wantRecord("result/1", rev(1), "1")
	s.wantLog("result/1", 0, all)
	s.wantTagged("old", "", all)
	s.wantTagged("both", "", all, "result/1")
	s.wantTagged("new", "", all, "result/1")
	s.wantDue(5, all)
	s.wantCount("result", 1)
}

// concurrentPuts has writers put the same two records, in either order.
func concurrentPuts(s subject) {
	const writers, rounds = 6, 20
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			name := fmt.Sprint(w)
			puts := []store.Put{result(fmt.Sprint(w%2), 0, name), result(fmt.Sprint(1-w%2), 0, name)}
			puts[0].Value, puts[1].Value = []byte(name), []byte(name)
			for round := range rounds {
				if err := Commit(s, s.store, &store.Change{Key: fmt.Sprint("room/", w, "/", round), To: rev(1)}, puts); err != nil {
					s.Error(err)
				}
			}
		})
	}
	group.Wait()

	last, err := s.store.Load(s.Context(), "result/0")
	s.must(err)
	s.wantRecord("result/1", rev(1), string(last.Value))
	for w := range writers {
		if name := fmt.Sprint(w); name == string(last.Value) {
			s.wantTagged(name, "", all, "result/0", "result/1")
		} else {
			s.wantTagged(name, "", all)
		}
	}
	s.wantCount("result", 2)
	s.wantCount("room", writers*rounds)
}
