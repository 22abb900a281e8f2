package rooms

import (
	"context"
	"encoding/json"
	"sync"
	"time"
)

// The nodes of a cluster share presence by bulletins on one topic. Each is a
// numbered change, and doubles as a heartbeat. A node that misses one asks the
// sender for everything, and a sender that falls silent is forgotten.
const (
	peersTopic    = "nodes"
	bulletinEvery = 50 * time.Millisecond

	// In milliseconds.
	heartbeat = 1000
	deafAfter = 3000 // without hearing its own heartbeat, a node is out of touch
	deadAfter = 5000
)

type bulletin struct {
	Node string `json:"node"`
	Seq  uint64 `json:"seq"`

	Whole   bool               `json:"whole,omitempty"` // replaces all the node's earlier reports
	Rooms   map[string]*report `json:"rooms,omitempty"` // nil withdraws
	Crowd   *crowd             `json:"crowd,omitempty"`
	Seated  []seating          `json:"seated,omitempty"`
	Chat    []ChatLine         `json:"chat,omitempty"`
	Wanted  []string           `json:"wanted,omitempty"` // nodes asked for a whole bulletin
	Goodbye bool               `json:"goodbye,omitempty"`
}

// A seating lets a player's connections on other nodes follow them into a room.
type seating struct {
	Player []byte `json:"player"`
	Room   string `json:"room"`
}

func (b *bulletin) setRoom(id string, r *report) {
	if b.Rooms == nil {
		b.Rooms = map[string]*report{}
	}
	b.Rooms[id] = r
}

type peers struct {
	mu          sync.Mutex
	next        *bulletin // nil if there is no news
	seq         uint64
	sent, heard int64 // this node's own last bulletin
	others      map[string]*peer
}

type peer struct {
	seq   uint64 // 0 until a whole bulletin has come
	heard int64
	asked int64
}

func (p *peers) queue(add func(*bulletin)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	add(p.pending())
}

func (p *peers) pending() *bulletin {
	if p.next == nil {
		p.next = new(bulletin)
	}
	return p.next
}

func (p *peers) deaf(now int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return now-p.heard > deafAfter
}

// restart has every peer asked for a whole bulletin, as if just met.
func (p *peers) restart(now int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heard = now
	for _, other := range p.others {
		*other = peer{heard: now}
	}
}

func (s *Service) joinPeers() error {
	s.peers.others, s.peers.heard = map[string]*peer{}, s.store.Now()
	s.peers.next = &bulletin{Whole: true}
	s.bus.Listen(s.receive)
	if err := s.bus.Subscribe(s.ctx, peersTopic); err != nil {
		return err
	}
	s.every(bulletinEvery, func() {
		s.sendBulletin()
		s.buryPeers()
	})
	return nil
}

func (s *Service) leavePeers() {
	_ = s.publish(context.Background(), peersTopic, &bulletin{Node: s.node, Goodbye: true}) // silence does as well
}

func (s *Service) publish(ctx context.Context, topic string, note any) error {
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return s.bus.Publish(ctx, topic, data)
}

func (s *Service) sendBulletin() {
	p, now := &s.peers, s.store.Now()
	p.mu.Lock()
	if p.next == nil && now >= p.sent && now-p.sent < heartbeat {
		p.mu.Unlock()
		return
	}
	b := p.pending()
	p.seq++
	b.Node, b.Seq, p.next, p.sent = s.node, p.seq, nil, now
	p.mu.Unlock()

	if b.Whole {
		b.Rooms = s.census.reportsOf(s.node)
		b.Crowd, b.Chat = s.lobby.share()
	}
	_ = s.publish(s.ctx, peersTopic, b) // the gap in Seq will show the loss
}

func (s *Service) tellSeated(player PlayerID, id string) {
	if s.bus != nil {
		s.peers.queue(func(b *bulletin) { b.Seated = append(b.Seated, seating{player[:], id}) })
	}
}

func (s *Service) hearPeer(data []byte) {
	var b bulletin
	if json.Unmarshal(data, &b) != nil {
		return
	}
	switch {
	case b.Goodbye:
		s.forgetPeer(b.Node)
		return
	case b.Seq == 0: // a line of chat, sent at once and outside the sequence
	case b.Node == s.node:
		s.hearSelf()
	default:
		s.peers.follow(&b, s.node, s.store.Now())
		s.takeReports(&b)
	}
	if b.Node != s.node {
		s.lobby.say(b.Whole, b.Chat...)
	}
}

func (s *Service) hearSelf() {
	now := s.store.Now()
	if s.peers.deaf(now) {
		s.awake.Store(now)
	}
	s.peers.mu.Lock()
	defer s.peers.mu.Unlock()
	s.peers.heard = now
}

// follow keeps count of a peer's bulletins, and answers what it asks of self.
func (p *peers) follow(b *bulletin, self string, now int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	from := p.others[b.Node]
	if from == nil {
		from = new(peer)
		p.others[b.Node] = from
		p.pending().Whole = true // it is likely new, and knows nothing
	}
	from.heard = now
	if b.Whole || from.seq != 0 && b.Seq == from.seq+1 {
		from.seq = b.Seq
	} else if from.seq = 0; now-from.asked >= heartbeat {
		from.asked = now
		p.pending().Wanted = append(p.pending().Wanted, b.Node)
	}
	for _, node := range b.Wanted {
		if node == self {
			p.pending().Whole = true
		}
	}
}

func (s *Service) takeReports(b *bulletin) {
	if b.Whole {
		for id := range s.census.reportsOf(b.Node) {
			if b.Rooms[id] == nil {
				s.record(b.Node, id, nil)
			}
		}
	}
	for id, r := range b.Rooms {
		s.record(b.Node, id, r)
	}
	if b.Crowd != nil || b.Whole {
		s.lobby.setCrowd(b.Node, b.Crowd)
		s.lobbyChanged()
	}
	for _, seated := range b.Seated {
		var player PlayerID
		copy(player[:], seated.Player)
		for _, c := range s.clientsOf(player) {
			s.spawn(func() { _ = s.resume(c, player, seated.Room) }) // a request from it would do the same
		}
	}
}

func (s *Service) forgetPeer(node string) {
	if node == s.node {
		return
	}
	s.peers.mu.Lock()
	delete(s.peers.others, node)
	s.peers.mu.Unlock()
	s.takeReports(&bulletin{Node: node, Whole: true})
}

// buryPeers forgets nodes that have fallen silent while this one could hear.
func (s *Service) buryPeers() {
	p, now := &s.peers, s.store.Now()
	if p.deaf(now) {
		return
	}
	var dead []string
	p.mu.Lock()
	for node, other := range p.others {
		if now-max(other.heard, s.awake.Load()) > deadAfter {
			dead = append(dead, node)
		}
	}
	p.mu.Unlock()
	for _, node := range dead {
		s.forgetPeer(node)
	}
}
