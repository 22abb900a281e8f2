package server

import (
	"runtime"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"
)

func TestMemoryIsGivenBackOnceARushIsOver(t *testing.T) {
	debug.FreeOSMemory()
	synctest.Test(t, func(t *testing.T) {
		go returnSpareMemory(t.Context())
		synctest.Wait()
		_, before := readMemory()
		rush := make([]byte, before+4*spareBytes)
		runtime.KeepAlive(rush)
		time.Sleep(5 * quietTime)
		if _, after := readMemory(); after > before+spareBytes {
			t.Errorf("the runtime held %d bytes before, and %d after", before, after)
		}
	})
}
