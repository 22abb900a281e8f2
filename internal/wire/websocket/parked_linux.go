package websocket

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A parked link is a bare socket, which the poller reads only when it has input.
// BenchmarkEcho and BenchmarkIdle compare it with a stream.
type parked struct {
	poller *poller

	// Guarded by poller.mu.
	conn   *Conn   // nil until start
	next   *parked // in the ready queue
	busy   bool    // being read, in that queue or with a worker
	again  bool    // became ready once more meanwhile
	hungUp bool    // the input has an end, which a short read does not reveal

	// What was read last. Only whoever has the busy link touches these.
	ended bool
	input []byte

	// mu keeps writers off a descriptor number that has been closed and may
	// be someone else's. The reader needs no lock, since it does the closing.
	mu       sync.Mutex
	fd       int32                         // -1 once closed
	writable atomic.Pointer[chan struct{}] // set while write waits
}

// park takes the socket out of a plain TCP connection and closes the rest, so
// that the runtime neither watches it nor keeps memory for it. If it cannot, it
// returns nil and leaves nc as it was.
func park(nc net.Conn) link {
	tcp, ok := nc.(*net.TCPConn)
	if !ok {
		return nil
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil
	}
	var copied int
	if raw.Control(func(fd uintptr) { copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }) != nil || err != nil {
		return nil
	}
	l := &parked{fd: int32(copied)}
	if err := watch(l); err != nil {
		_ = unix.Close(copied)
		return nil
	}
	_ = tcp.Close()
	return l
}

func (l *parked) start(c *Conn) { l.poller.start(l, c) }

const readSize = 4 << 10

var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// read copies its input out of the buffer, so that a handler which blocks holds no more than its message.
func (l *parked) read() {
	buffer := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buffer)
	n, errno := socketCall(unix.SYS_RECVFROM, l.fd, buffer[:], 0)
	l.input, l.ended = bytes.Clone(buffer[:n]), n == 0 && errno != unix.EAGAIN
}

// serve handles what was read, and returns its size, or 0 if the link has ended.
func (l *parked) serve(in *inbox) int {
	input := l.input
	l.input = nil
	if l.conn.receive(in, input) && !l.ended {
		return len(input)
	}
	l.poller.forget(l)
	l.mu.Lock()
	_ = unix.Close(int(l.fd))
	l.fd = -1
	l.mu.Unlock()
	l.wakeWriter()
	l.conn.finish()
	return 0
}

func (l *parked) tryWrite(p []byte) int {
	n, _ := l.send(p)
	return n
}

func (l *parked) write(p []byte) error {
	writable := make(chan struct{}, 1)
	l.writable.Store(&writable)
	defer l.writable.Store(nil)
	for len(p) > 0 {
		n, errno := l.send(p)
		p = p[n:]
		if errno == unix.EAGAIN {
			<-writable
		} else if errno != 0 {
			return errno
		}
	}
	return nil
}

func (l *parked) send(p []byte) (int, unix.Errno) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fd < 0 {
		return 0, unix.EPIPE
	}
	return socketCall(unix.SYS_SENDTO, l.fd, p, unix.MSG_NOSIGNAL)
}

func (l *parked) wakeWriter() {
	if writable := l.writable.Load(); writable != nil {
		select {
		case *writable <- struct{}{}:
		default:
		}
	}
}

func (l *parked) closeWrite() { l.shutdown(unix.SHUT_WR) }

// interrupt makes the socket report a hang-up, and so wakes reader and writer.
func (l *parked) interrupt() { l.shutdown(unix.SHUT_RDWR) }

func (l *parked) shutdown(how int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fd >= 0 {
		_ = unix.Shutdown(int(l.fd), how) // fails only if the socket is already down
	}
}

// socketCall receives or sends. The call cannot block, so the scheduler is not
// told of it.
func socketCall(call uintptr, fd int32, p []byte, flags uintptr) (int, unix.Errno) {
	for {
		n, _, errno := unix.RawSyscall6(call, uintptr(fd),
			uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags|unix.MSG_DONTWAIT, 0, 0)
		if errno == 0 {
			return int(n), 0
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}
