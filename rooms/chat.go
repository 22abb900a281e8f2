package rooms

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parlor/parlor/games"
)

// chatHistory is how many lines are kept for those who arrive. Chat is never stored.
const chatHistory = 20

// A ChatLine is something said in a room or in the lobby.
type ChatLine struct {
	ID      string  `json:"id"`
	RoomID  *string `json:"roomId"` // nil in the lobby
	Seat    *int    `json:"seat"`   // nil for a spectator, and in the lobby
	Name    string  `json:"name"`
	Text    string  `json:"text"`
	At      int64   `json:"at"`                // Unix milliseconds
	History bool    `json:"history,omitempty"` // said before the hearer arrived
}

// A chatNote carries a room's chat between nodes.
type chatNote struct {
	Node    string     `json:"node"`
	Epoch   uint64     `json:"epoch"`
	Lines   []ChatLine `json:"lines,omitempty"`
	History bool       `json:"history,omitempty"`
	Wanted  bool       `json:"wanted,omitempty"` // the sender asks for the history
}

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

// Say sends a line to everyone in a room that the client is in.
func (c *Client) Say(ref Ref, text string) error {
	line, err := c.compose(text)
	if err != nil {
		return err
	}
	s := c.s
	_, err = c.request(ref, look{}, func(h *hotRoom) error {
		if err := c.requireInRoom(h); err != nil {
			return err
		}
		line.RoomID, line.Name = &h.room.id, cmp.Or(c.name, "Spectator")
		if p := h.room.holder(c.player); p != nil {
			line.Seat, line.Name = new(p.seat), p.shownName()
		}
		if s.bus != nil {
			if err := s.publish(s.ctx, h.key, chatNote{Node: s.node, Epoch: h.rev.Epoch, Lines: []ChatLine{line}}); err != nil {
				return s.unavailable(err)
			}
		}
		h.say(false, line)
		return nil
	})
	return err
}

// SayInLobby sends a line to everyone who watches the lobby.
func (c *Client) SayInLobby(text string) error {
	s := c.s
	if s.cfg.NoLobby {
		return errNoLobby
	}
	line, err := c.compose(text)
	if err != nil {
		return err
	}
	line.Name = cmp.Or(c.name, "Guest")
	if s.bus != nil {
		if err := s.publish(s.ctx, peersTopic, bulletin{Node: s.node, Chat: []ChatLine{line}}); err != nil {
			return s.unavailable(err)
		}
	}
	s.lobby.say(false, line)
	return nil
}

// merge adds lines to a history, and returns those that are news.
func merge(history *[]ChatLine, old bool, lines []ChatLine) (news []ChatLine) {
	for _, line := range lines {
		known := slices.ContainsFunc(*history, func(l ChatLine) bool { return l.ID == line.ID })
		if known || old && len(*history) == chatHistory && line.At <= (*history)[0].At {
			continue
		}
		at := len(*history)
		for old && at > 0 && (*history)[at-1].At > line.At {
			at--
		}
		*history = slices.Insert(*history, at, line)
		*history = slices.Delete(*history, 0, max(0, len(*history)-chatHistory))
		line.History = old
		news = append(news, line)
	}
	return news
}

func replayChat(to Sink, history []ChatLine) {
	for _, line := range history {
		line.History = true
		to.Chat(line)
	}
}

// hearsChat leaves out the clients of the older doors, which have no chat.
func (h *hotRoom) hearsChat(w watcher) bool {
	return !w.hidden && (w.seat == games.Spectator || h.room.at(int(w.seat)).door == Native)
}

func (h *hotRoom) say(old bool, lines ...ChatLine) {
	for _, line := range merge(&h.chat, old, lines) {
		for _, w := range h.watchers {
			if h.hearsChat(w) {
				w.client.sink.Chat(line)
			}
		}
	}
}

func (l *lobby) say(old bool, lines ...ChatLine) {
	if len(lines) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range merge(&l.chat, old, lines) {
		for c := range l.visitors {
			c.sink.Chat(line)
		}
	}
}

// askForChat asks the nodes that were in a room first for what was said.
func (s *Service) askForChat(h *hotRoom) {
	key, note := h.key, chatNote{Node: s.node, Epoch: h.rev.Epoch, Wanted: true}
	s.spawn(func() { _ = s.publish(s.ctx, key, note) })
}

func (s *Service) hearChat(h *hotRoom, data []byte) {
	var note chatNote
	if json.Unmarshal(data, &note) != nil || note.Node == s.node || h.room == nil || note.Epoch != h.rev.Epoch {
		return
	}
	h.say(note.History, note.Lines...)
	if note.Wanted && len(h.chat) > 0 {
		_ = s.publish(s.ctx, h.key, chatNote{Node: s.node, Epoch: note.Epoch, Lines: h.chat, History: true})
	}
}
