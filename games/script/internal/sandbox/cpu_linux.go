package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

// A cpuClock tells the processor time of one thread, to any other.
type cpuClock int32

// threadClock returns the calling thread's clock, as pthread_getcpuclockid does.
func threadClock() cpuClock {
	const perThread, scheduled = 4, 2
	return cpuClock(^unix.Gettid()<<3 | perThread | scheduled)
}

func (c cpuClock) read() (time.Duration, error) {
	var t unix.Timespec
	err := unix.ClockGettime(int32(c), &t)
	return time.Duration(t.Nano()), err
}
