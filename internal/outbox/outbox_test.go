package outbox_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/parlor/parlor/internal/outbox"
	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/internal/store/memory"
	"github.com/parlor/parlor/internal/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A consumer counts the calls for each item.
type consumer struct {
	mu    sync.Mutex
	calls map[string]int
}

func (c *consumer) count(id string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls == nil {
		c.calls = map[string]int{}
	}
	c.calls[id]++
	return c.calls[id]
}

func start(t *testing.T, s store.Batcher, once bool, deliver func(context.Context, outbox.Item) error) *outbox.Queue {
	q := outbox.Start(outbox.Config{
		Name: "test", Store: s, Deliver: deliver, Workers: 4, MaxBackoff: 10 * time.Second, AtMostOnce: once,
		Log: slog.New(slog.DiscardHandler),
	})
	t.Cleanup(q.Close)
	return q
}

func add(t *testing.T, s store.Store, q *outbox.Queue, n int) {
	for i := range n {
		if err := store.Overwrite(t.Context(), s, q.Put(strconv.Itoa(i), []byte{byte(i)}, 0)); err != nil {
			t.Fatal(err)
		}
	}
}

func wantPending(t *testing.T, q *outbox.Queue, want int) {
	t.Helper()
	synctest.Wait()
	if n, err := q.Pending(t.Context()); n != want || err != nil {
		t.Fatalf("%d items are pending (%v), want %d", n, err, want)
	}
}

func TestAnItemIsTriedUntilItIsTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, began := memory.New(), time.Now()
		var tried []time.Duration
		q := start(t, s, false, func(_ context.Context, item outbox.Item) error {
			tried = append(tried, time.Since(began).Truncate(time.Second))
			switch item.Tries {
			case 0:
				panic("oops")
			case 6:
				return nil
			}
			return errors.New("not now")
		})
		add(t, s, q, 1)
		time.Sleep(time.Minute)
		wantPending(t, q, 0)
		if got := fmt.Sprint(tried); got != "[0s 1s 3s 7s 15s 25s 35s]" {
			t.Errorf("it was tried at %s", got)
		}
	})
}

func TestASlowDeliveryKeepsItsClaimUntilItsNodeIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := memory.New()
		faulty, taken := storetest.NewFaulty(s), make(chan outbox.Item, 2)
		add(t, s, start(t, faulty, false, func(ctx context.Context, _ outbox.Item) error {
			<-ctx.Done()
			return ctx.Err()
		}), 1)
		time.Sleep(time.Second)
		other := start(t, s, false, func(_ context.Context, item outbox.Item) error {
			taken <- item
			return nil
		})
		time.Sleep(time.Minute)
		wantPending(t, other, 1)

		faulty.Always(storetest.FailBeforeCommit, storetest.FailLoad, storetest.FailQuery)
		time.Sleep(4 * time.Second)
		wantPending(t, other, 0)
		if item := <-taken; item.ID != "0" || !bytes.Equal(item.Data, []byte{0}) {
			t.Errorf("the other node got %+v", item)
		}
	})
}

func TestNothingIsLostToAFaultyStore(t *testing.T) {
	for _, once := range []bool{false, true} {
		t.Run(fmt.Sprint("at most once: ", once), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const items = 200
				s, c := memory.New(), new(consumer)
				var q *outbox.Queue
				var nodes []*storetest.Faulty
				for seed := range uint64(3) {
					nodes = append(nodes, storetest.NewFaulty(s))
					nodes[seed].Random(seed, 0.3)
					q = start(t, nodes[seed], once, func(_ context.Context, item outbox.Item) error {
						c.count(item.ID)
						return nil
					})
				}
				add(t, s, q, items)
				time.Sleep(2 * time.Minute)
				for _, n := range nodes {
					n.Heal()
				}
				time.Sleep(61 * time.Minute)
				wantPending(t, q, 0)
				for i := range items {
					if calls := c.count(strconv.Itoa(i)) - 1; calls == 0 || once && calls > 1 {
						t.Errorf("item %d was delivered %d times", i, calls)
					}
				}
			})
		})
	}
}
