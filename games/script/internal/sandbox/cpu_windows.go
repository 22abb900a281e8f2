package sandbox

import (
	"time"

	"golang.org/x/sys/windows"
)

// A cpuClock tells the processor time of the whole process, since x/sys has no
// call for that of one thread.
type cpuClock struct{}

func threadClock() cpuClock { return cpuClock{} }

func (cpuClock) read() (time.Duration, error) {
	var created, exited, kernel, user windows.Filetime
	err := windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user)
	length := func(t windows.Filetime) time.Duration {
		return 100 * (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime))
	}
	return length(kernel) + length(user), err
}
