//go:build unix && !linux

package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

// A cpuClock tells the processor time of the whole process, since that of
// another thread cannot be read here without cgo.
type cpuClock struct{}

func threadClock() cpuClock { return cpuClock{} }

func (cpuClock) read() (time.Duration, error) {
	var usage unix.Rusage
	err := unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}
