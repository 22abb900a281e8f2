// Profiled is Parlor with a profiler, which the benchmarks run under -profile
// so that the real binary need not carry one.
//
// A line on its input starts a CPU profile in LINE.cpu.pprof. The next line
// ends that, writes LINE.heap.pprof, and is answered with "profiles written".
package main

import (
	"bufio"
	"bytes"
	"log"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/parlor/parlor/server"
)

func main() {
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			if err := profile(lines.Text(), lines.Scan); err != nil {
				log.Fatal(err)
			}
			log.Print("profiles written")
		}
	}()
	server.Main(server.Config{})
}

func profile(path string, wait func() bool) error {
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	wait()
	pprof.StopCPUProfile()
	runtime.GC() // the heap profile is as of the last collection
	if err := pprof.WriteHeapProfile(&heap); err != nil {
		return err
	}
	if err := os.WriteFile(path+".cpu.pprof", cpu.Bytes(), 0o644); err != nil {
		return err
	}
	return os.WriteFile(path+".heap.pprof", heap.Bytes(), 0o644)
}
