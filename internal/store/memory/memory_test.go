package memory_test

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/internal/store/memory"
	"github.com/parlor/parlor/internal/store/storetest"
)

func TestContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return memory.New() })
}

func TestClusterContract(t *testing.T) {
	storetest.RunBus(t, func(t *testing.T) (store.Store, store.Store) {
		cluster := memory.NewCluster()
		a, b := cluster.Node(), cluster.Node()
		t.Cleanup(func() { _, _ = a.Close(), b.Close() })
		return a, b
	})
}

func TestLoneStoreHasNoBus(t *testing.T) {
	if bus := memory.New().Bus(); bus != nil {
		t.Fatalf("Bus() = %v", bus)
	}
}

// The bubble also fails the test if Close leaves a goroutine behind.
func TestFollowsAFakeClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := memory.NewCluster().Node()
		defer s.Close()
		s.Bus().Listen(func(store.Message) {})
		watched := memory.Open(slog.Default())
		defer watched.Close()
		time.Sleep(time.Hour)
		if want := time.Now().UnixMilli(); s.Now() != want || watched.Now() != want {
			t.Fatalf("Now() = %d and %d, want %d", s.Now(), watched.Now(), want)
		}
	})
}
