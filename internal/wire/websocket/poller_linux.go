package websocket

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	retireAfter = time.Second

	hangUpEvents = unix.EPOLLRDHUP | unix.EPOLLHUP | unix.EPOLLERR
)

// A poller watches parked links through one edge-triggered epoll set, reads those
// that are ready, and handles their input on a pool of workers.
//
// Reads are made back to back, and so are writes (see [batch]). Handlers and the
// kernel then stop evicting each other's code from the processor's caches, which at
// full load saves about an eighth of the CPU of a move.
//
// Handlers block, so the pool has no bound. It stays small because workers are
// woken one at a time: whoever takes a link makes sure that one more worker is
// on its way, and that one finds work only if the first has not kept up.
type poller struct {
	fd    int
	file  *os.File // fd, as the runtime's own poller sees it
	users int      // guarded by shared.mu

	serving atomic.Int32 // workers that are serving a link
	batch   batch

	mu         sync.Mutex
	links      []*parked // by descriptor
	head, tail *parked   // the ready queue
	waking     bool      // a worker is on its way to the queue
	idle       []chan struct{}
	unneeded   int         // the fewest workers idle since the last retirement
	retirement *time.Timer // nil while none are idle
	stopped    bool
}

// shared is the process's poller, which exists only while it has links.
var shared struct {
	mu     sync.Mutex
	poller *poller
}

// watch adds l to the shared poller.
func watch(l *parked) error {
	shared.mu.Lock()
	if shared.poller == nil {
		p, err := newPoller()
		if err != nil {
			shared.mu.Unlock()
			return err
		}
		shared.poller = p
	}
	p := shared.poller
	p.users++
	shared.mu.Unlock()

	l.poller = p
	p.mu.Lock()
	if missing := int(l.fd) + 1 - len(p.links); missing > 0 {
		p.links = append(p.links, make([]*parked, missing)...)
	}
	p.links[l.fd] = l
	p.mu.Unlock()

	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLOUT | unix.EPOLLRDHUP | unix.EPOLLET, Fd: l.fd}
	if err := unix.EpollCtl(p.fd, unix.EPOLL_CTL_ADD, int(l.fd), &event); err != nil {
		p.forget(l)
		return fmt.Errorf("epoll_ctl: %w", err)
	}
	return nil
}

func newPoller() (*poller, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("epoll_create: %w", err)
	}
	// The runtime waits on a non-blocking file without tying up a thread.
	// Setting a deadline succeeds only if it has taken the file on.
	_ = unix.SetNonblock(fd, true)
	p := &poller{fd: fd, file: os.NewFile(uintptr(fd), "epoll")}
	raw, err := p.file.SyscallConn()
	if err == nil {
		err = p.file.SetDeadline(time.Time{})
	}
	if err != nil {
		_ = p.file.Close()
		return nil, fmt.Errorf("waiting on epoll: %w", err)
	}
	go func() {
		events := make([]unix.EpollEvent, 256)
		_ = raw.Read(func(uintptr) bool { // until the file is closed
			for p.poll(events) {
			}
			return false
		})
	}()
	return p, nil
}

// poll feeds the links that are ready, and reports whether there may be more.
func (p *poller) poll(events []unix.EpollEvent) bool {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(p.fd),
		uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		return errno == unix.EINTR
	}
	for _, event := range events[:n] {
		if l := p.note(event); l != nil {
			p.feed(l)
		}
	}
	return int(n) == len(events)
}

// note acts on an event. It returns a link if the caller is now to feed it.
func (p *poller) note(event unix.EpollEvent) *parked {
	p.mu.Lock()
	defer p.mu.Unlock()
	// An event that outlived its descriptor costs the next owner one empty read.
	l := p.links[event.Fd]
	if l == nil {
		return nil
	}
	if event.Events&(unix.EPOLLOUT|hangUpEvents) != 0 {
		l.wakeWriter()
	}
	if event.Events&hangUpEvents != 0 {
		l.hungUp = true
	}
	switch {
	case event.Events&(unix.EPOLLIN|hangUpEvents) == 0 || l.conn == nil:
	case l.busy:
		l.again = true
	default:
		l.busy = true
		return l
	}
	return nil
}

// start begins serving l, with whatever has arrived so far.
func (p *poller) start(l *parked, c *Conn) {
	p.mu.Lock()
	l.conn, l.busy = c, true
	p.mu.Unlock()
	p.feed(l)
}

// feed reads a link that the caller has made busy, and queues it for a worker.
func (p *poller) feed(l *parked) {
	l.read()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.push(l)
	p.wake()
}

// forget stops watching l. After the last link, the poller is closed.
func (p *poller) forget(l *parked) {
	_ = unix.EpollCtl(p.fd, unix.EPOLL_CTL_DEL, int(l.fd), nil)
	p.mu.Lock()
	p.links[l.fd] = nil
	l.again = false
	p.mu.Unlock()

	shared.mu.Lock()
	p.users--
	last := p.users == 0
	if last {
		shared.poller = nil
	}
	shared.mu.Unlock()
	if last {
		_ = p.file.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.stopped = true
		p.dismiss(len(p.idle))
	}
}

// push adds l to the ready queue. p.mu is held.
func (p *poller) push(l *parked) {
	if p.head == nil {
		p.head = l
	} else {
		p.tail.next = l
	}
	p.tail = l
}

// wake sends a worker to the queue unless one is coming. p.mu is held.
func (p *poller) wake() {
	if p.head == nil || p.waking {
		return
	}
	p.waking = true
	last := len(p.idle) - 1
	if last < 0 {
		go p.work()
		return
	}
	p.idle[last] <- struct{}{}
	p.idle = p.idle[:last]
	p.unneeded = min(p.unneeded, last)
}

func (p *poller) work() {
	in := new(inbox)
	call := make(chan struct{}, 1)
	for called := true; called; _, called = <-call {
		p.mu.Lock()
		p.waking = false
		for p.head != nil {
			l := p.head
			if p.head, l.next = l.next, nil; p.head == nil {
				p.tail = nil
			}
			p.wake()
			p.mu.Unlock()

			p.serving.Add(1)
			n := l.serve(in)
			p.serving.Add(-1)

			p.mu.Lock()
			// Input may be left that no further edge will announce.
			l.busy, l.again = l.again || n == readSize || n > 0 && l.hungUp, false
			if l.busy {
				p.mu.Unlock()
				l.read()
				p.mu.Lock()
				p.push(l) // at the back, so that a flood starves nobody
			}
		}
		p.rest(call)
		p.mu.Unlock()
	}
}

// rest lists a worker as idle. p.mu is held.
func (p *poller) rest(call chan struct{}) {
	if p.stopped {
		close(call)
		return
	}
	p.idle = append(p.idle, call)
	if p.retirement == nil {
		p.retirement = time.AfterFunc(retireAfter, p.retire)
	}
}

// retire ends the workers that were not called for a whole period.
func (p *poller) retire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dismiss(p.unneeded)
	if len(p.idle) == 0 {
		p.retirement = nil
		return
	}
	p.retirement.Reset(retireAfter)
}

// dismiss ends the n workers that have been idle longest. p.mu is held.
func (p *poller) dismiss(n int) {
	for _, call := range p.idle[:n] {
		close(call)
	}
	p.idle = slices.Delete(p.idle, 0, n)
	p.unneeded = len(p.idle)
}
