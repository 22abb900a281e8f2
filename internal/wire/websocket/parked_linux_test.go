package websocket

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gobwas/ws"

	"github.com/parlor/parlor/internal/wire/websocket/wstest"
)

func TestIdleConnectionsHaveNoGoroutine(t *testing.T) {
	s := newSite("parked")
	defer s.Close()
	var all sync.WaitGroup
	clients := make([]*wstest.Client, 100)
	all.Add(len(clients))
	s.onMessage = func(*Conn, string) { all.Done(); all.Wait() }

	before := runtime.NumGoroutine()
	for i := range clients {
		clients[i], _ = s.dial(t)
		clients[i].Send("each of these ties up a worker")
	}
	all.Wait()
	for deadline := time.Now().Add(wstest.Patience); runtime.NumGoroutine() > before+5; {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines, up from %d", runtime.NumGoroutine(), before)
		}
		time.Sleep(retireAfter / 10)
	}
}

func TestABusyServerDeliversEveryBatchInOrder(t *testing.T) {
	s := newSite("parked")
	defer s.Close()
	clients, conns := make([]*wstest.Client, 2*maxBatch), make([]*Conn, 2*maxBatch)
	for i := range clients {
		clients[i], conns[i] = s.dial(t)
	}
	var blocked sync.WaitGroup
	blocked.Add(busyWorkers)
	release := make(chan struct{})
	defer close(release)
	s.onMessage = func(*Conn, string) { blocked.Done(); <-release }
	for range busyWorkers {
		blocker, _ := s.dial(t)
		blocker.Send("this ties up a worker")
	}
	blocked.Wait()

	for _, count := range []int{1, maxBatch - 1, maxBatch, len(conns)} {
		for _, text := range []string{"first", "second"} {
			for _, c := range conns[:count] {
				c.Send([]byte(text))
			}
		}
		for _, client := range clients[:count] {
			client.Expect("first", "second")
		}
	}
}

func TestInputThatArrivesWhileAHandlerRunsIsRead(t *testing.T) {
	s := newSite("parked")
	defer s.Close()
	client, _ := s.dial(t)
	var sent []string
	for i := range 500 {
		sent = append(sent, fmt.Sprint(i))
		client.Send(sent[i])
	}
	client.Expect(sent...)
}

// Each new connection is likely to get the number that the last one gave up.
func TestAClosedConnectionLeavesItsDescriptorAlone(t *testing.T) {
	s := newSite("parked")
	defer s.Close()
	s.dial(t) // keeps the poller, and its stale events, alive
	var gone []*Conn
	for i := range 200 {
		client, c := s.dial(t)
		for _, old := range gone {
			old.link.tryWrite([]byte("stale"))
			old.link.interrupt()
		}
		client.Send("mine")
		client.Expect("mine")
		if i%2 == 0 {
			c.Abort()
		}
		client.Reset()
		s.expectClosed(t, nil)
		gone = append(gone, c)
	}
}

func TestAFloodStarvesNobody(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := newSite("parked")
	defer s.Close()
	flooder, _ := s.dial(t)
	var flooding sync.WaitGroup
	defer flooding.Wait()
	defer flooder.Reset()
	flooding.Go(func() {
		pongs := bytes.Repeat(frame(ws.OpPong, true, ""), 10_000)
		for err := error(nil); err == nil; {
			_, err = flooder.Write(pongs)
		}
	})
	client, _ := s.dial(t)
	for range 10 {
		client.Send("still here")
		client.Expect("still here")
	}
}

// The benchmarks measure an echo server on one core, in a process of its own.
const linkVariable = "WEBSOCKET_BENCH_LINK"

func init() {
	link := os.Getenv(linkVariable)
	if link == "" {
		return
	}
	go func() {
		s := newSite(link)
		s.opened, s.closed = make(chan *Conn), make(chan error)
		s.Start()
		fmt.Println(s.URL)
		for {
			select {
			case <-s.opened:
			case <-s.closed:
			}
		}
	}()
	for questions := bufio.NewScanner(os.Stdin); questions.Scan(); {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		statm, _ := os.ReadFile("/proc/self/statm")
		fmt.Println(usage.Utime.Nano()+usage.Stime.Nano(), strings.Fields(string(statm))[1])
	}
	os.Exit(0)
}

type usage func() (cpuNanoseconds, residentBytes float64)

func benchEachLink(b *testing.B, bench func(b *testing.B, url string, used usage)) {
	for _, link := range []string{"parked", "stream"} {
		b.Run(link, func(b *testing.B) {
			server := exec.CommandContext(b.Context(), os.Args[0])
			server.Env = append(os.Environ(), linkVariable+"="+link, "GOMAXPROCS=1")
			questions, _ := server.StdinPipe()
			answers, _ := server.StdoutPipe()
			if err := server.Start(); err != nil {
				b.Fatal(err)
			}
			b.Cleanup(func() { _ = server.Wait() })
			var url string
			_, _ = fmt.Fscanln(answers, &url)
			bench(b, url, func() (cpu, pages float64) {
				fmt.Fprintln(questions)
				_, _ = fmt.Fscanln(answers, &cpu, &pages)
				return cpu, pages * float64(os.Getpagesize())
			})
		})
	}
}

func BenchmarkEcho(b *testing.B) {
	benchEachLink(b, func(b *testing.B, url string, used usage) {
		clients := make([]*wstest.Client, 500)
		for i := range clients {
			clients[i] = wstest.Dial(b, url)
		}
		const size = 100
		message := frame(ws.OpText, true, strings.Repeat("x", size))
		var (
			sent atomic.Int64
			done sync.WaitGroup
		)
		before, _ := used()
		b.ResetTimer()
		for _, client := range clients {
			done.Go(func() {
				echo := make([]byte, 2+size)
				for sent.Add(1) <= int64(b.N) {
					_, _ = client.Write(message)
					if _, err := io.ReadFull(client, echo); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
		done.Wait()
		after, _ := used()
		b.ReportMetric((after-before)/float64(b.N), "server-cpu-ns/op")
	})
}

func BenchmarkIdle(b *testing.B) {
	benchEachLink(b, func(b *testing.B, url string, used usage) {
		const connections = 16_000
		_, before := used()
		for range connections {
			client := wstest.Dial(b, url)
			client.Send("hello")
			client.Expect("hello")
			b.Cleanup(client.Reset)
		}
		_, after := used()
		b.ReportMetric((after-before)/connections, "server-rss-B/conn")
	})
}
