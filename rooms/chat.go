package rooms

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/parlor/parlor/games"
	"github.com/parlor/parlor/internal/room"
)

func (c *Client) compose(text string) (ChatLine, error) {
	if strings.TrimSpace(text) == "" {
		text = ""
	}
	err := checkLength("A chat line", text, 1, maxChatLength)
	if err == nil {
		err = c.spend(chatting)
	}
	return ChatLine{ID: strconv.FormatUint(randomUint64(), 36), Text: text, At: time.Now().UnixMilli()}, err
}

// Say sends a line to everyone in a room that the client is in. Chat is never stored.
func (c *Client) Say(ref Ref, text string) error {
	line, err := c.compose(text)
	if err != nil {
		return err
	}
	_, err = c.submit(ref, room.Look{}, func(l *liveRoom) error {
		if err := c.requireInRoom(l); err != nil {
			return err
		}
		line.RoomID, line.Name = &l.room.ID, cmp.Or(c.name, "Spectator")
		if p := l.room.Holder(c.player); p != nil {
			line.Seat, line.Name = new(p.Seat), p.ShownName()
		}
		if err := l.address(note{Chat: []ChatLine{line}})(); err != nil {
			return c.s.unavailable(err)
		}
		l.say(line)
		return nil
	})
	return err
}

func (l *liveRoom) hasChat(w watcher) bool {
	return !w.hidden && (w.seat == games.Spectator || l.room.At(int(w.seat)).Door.SeatPolicy().Chat)
}

func (l *liveRoom) say(lines ...ChatLine) {
	for _, line := range l.chat.Add(lines...) {
		for _, w := range l.watchers {
			if l.hasChat(w) {
				w.client.sink.Chat(line)
			}
		}
	}
}

// replayChat gives a new watcher what was said before.
func (l *liveRoom) replayChat(w watcher) {
	if !l.hasChat(w) {
		return
	}
	for _, line := range l.chat {
		w.client.sink.Chat(line)
	}
	if l.watchers[0] == w {
		l.askForChat()
	}
}

// askForChat asks the nodes that were in the room first for what was said.
func (l *liveRoom) askForChat() {
	if l.there.Any() {
		send := l.address(note{WantChat: true})
		l.s.tasks.Go(func() { _ = send() })
	}
}
