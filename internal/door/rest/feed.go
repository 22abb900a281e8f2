package rest

import (
	"fmt"
	"net/netip"
	"strings"
	"sync"

	"github.com/parlor/parlor/internal/throttle"
	"github.com/parlor/parlor/internal/wire/stomp"
	"github.com/parlor/parlor/rooms"
)

const topicPrefix = "/topic/gamestate/"

// A follower is an address that subscribes to a game.
type follower struct {
	addr netip.Addr
	game string
}

// topics serves the subscriptions of one STOMP client.
func (d *Door) topics(addr netip.Addr) stomp.Source {
	return func(destination string, deliver func([]byte)) (func(), error) {
		id, ok := strings.CutPrefix(destination, topicPrefix)
		if !ok {
			return nil, fmt.Errorf("there is no destination %.80q; subscribe to %sID", destination, topicPrefix)
		}
		if err := d.spend(&d.requests, addr); err != nil {
			return nil, err
		}
		who := follower{throttle.Network(addr), id}
		if !d.following.Add(who) {
			return nil, fmt.Errorf("an address may have %d subscriptions to one game at most", maxFollowing)
		}
		f := &feed{service: d.service, deliver: deliver}
		nobody := rooms.PlayerFromName("stomp", rooms.NewToken())
		client := d.service.Connect(nobody, addr, f)
		cancel := func() {
			client.Close()
			f.filling.Wait()
			d.following.Remove(who)
		}
		// A missing game is no error. An ERROR frame ends the connection, and a
		// client whose game is gone would reconnect and ask again for ever.
		_, err := client.Observe(rooms.Ref{ID: id, Door: rooms.REST})
		if err != nil && !refused(err, rooms.RoomNotFound, rooms.BadRequest) {
			cancel()
			return nil, rooms.Refusal(err)
		}
		return cancel, nil
	}
}

// A feed is the [rooms.Sink] of one subscription. It delivers each stored change
// once and in order.
//
// In a cluster an update can span several changes. The ones between are then
// read from the log, on another goroutine since a sink must not block.
type feed struct {
	service *rooms.Service
	deliver func(json []byte)
	filling sync.WaitGroup

	mu      sync.Mutex
	shown   *rooms.Snapshot   // the last delivered
	backlog []*rooms.Snapshot // waiting behind a gap; nil stands for the room's deletion
}

func (f *feed) RoomChanged(u rooms.Update) {
	if u.Cause != rooms.Presence {
		f.add(u.Snapshot)
	}
}

func (f *feed) RoomClosed(rooms.Update, rooms.CloseReason) { f.add(nil) }
func (f *feed) Chat(rooms.ChatLine)                        {}
func (f *feed) Lobby([]byte)                               {}

func (f *feed) add(room *rooms.Snapshot) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.backlog = append(f.backlog, room); len(f.backlog) == 1 && !f.flush() {
		f.filling.Go(f.fill)
	}
}

// flush delivers the backlog as far as the first gap, and reports whether that
// was all of it. The caller holds mu.
func (f *feed) flush() (done bool) {
	for len(f.backlog) > 0 {
		if room := f.backlog[0]; room != nil && f.shown != nil && room.Version() > f.shown.Version()+1 {
			return false
		}
		f.showNext()
	}
	return true
}

// showNext delivers the head of the backlog. The caller holds mu.
func (f *feed) showNext() {
	room := f.backlog[0]
	f.backlog = f.backlog[1:]
	if room == nil {
		// The room's own last state would lack whoever left, and call the other the winner.
		f.deliver(encode(describe(f.shown).abandoned()))
		return
	}
	f.shown = room
	f.deliver(encode(describe(room)))
}

// fill bridges gaps until the backlog is empty.
func (f *feed) fill() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for done := false; !done; done = f.flush() {
		from, to := f.shown, f.backlog[0]
		f.mu.Unlock()
		// If the log is gone or unreadable, the newest state is still the whole game.
		steps, _, _ := f.service.Steps(to, from.Position()+1, to.Position()-1)
		for _, step := range steps {
			f.deliver(encode(describeAt(to, step.View)))
		}
		f.mu.Lock()
		f.showNext()
	}
}
