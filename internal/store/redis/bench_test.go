package redis

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	redigo "github.com/gomodule/redigo/redis"

	"github.com/parlor/parlor/internal/store"
)

// BenchmarkMove reports the CPU time that Redis itself spends on a move: a
// 1 KB room and a 100-byte log entry, in rooms that two nodes subscribe to.
func BenchmarkMove(b *testing.B) {
	for _, fsync := range []string{"everysec", "always"} {
		b.Run("appendfsync="+fsync, func(b *testing.B) {
			server := startServer(b, "--appendonly", "yes", "--appendfsync", fsync, "--auto-aof-rewrite-percentage", "0")
			nodes := []*Store{open(b, server.url()), open(b, server.url())}
			var serial atomic.Int32
			before := server.cpuSeconds()
			b.SetParallelism(16)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				c := store.Change{
					Key: fmt.Sprint("room/", serial.Add(1)), Value: make([]byte, 1000),
					Entry: store.Entry{Data: make([]byte, 100)},
				}
				var err error
				for _, node := range nodes {
					if err == nil {
						err = node.Bus().Subscribe(b.Context(), c.Key)
					}
				}
				for seq := uint64(1); err == nil && pb.Next(); seq++ {
					c.From, c.To, c.Entry.Seq = c.To, rev(seq), seq
					err = nodes[seq%2].Commit(b.Context(), &c)
				}
				if err != nil {
					b.Error(err)
				}
			})
			b.ReportMetric((server.cpuSeconds()-before)*1e6/float64(b.N), "redis-µs/op")
		})
	}
}

func (s *server) cpuSeconds() (total float64) {
	info, _ := redigo.String(s.try("INFO", "cpu"))
	for line := range strings.Lines(info) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), ":"); name == "used_cpu_sys" || name == "used_cpu_user" {
			seconds, err := strconv.ParseFloat(value, 64)
			must(s, err)
			total += seconds
		}
	}
	return total
}
