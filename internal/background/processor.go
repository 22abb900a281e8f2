package background

import (
	"runtime"
	"sync"
)

var resizing sync.Mutex

// AddProcessor is for long work that cannot yield, and so keeps one of the
// scheduler's processors for 10 ms or more at a time. It raises GOMAXPROCS by one
// until remove is called, once. The system then shares out the cores instead,
// and prefers a thread that has just woken.
func AddProcessor() (remove func()) {
	resize(1)
	return func() { resize(-1) }
}

func resize(by int) {
	resizing.Lock()
	defer resizing.Unlock()
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + by)
}
