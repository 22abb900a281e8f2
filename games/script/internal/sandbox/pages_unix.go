//go:build unix

package sandbox

import "golang.org/x/sys/unix"

// mapPages returns memory that Go does not manage. A page costs nothing until it is used.
func mapPages(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// revokePages makes every later use of the memory a fault.
func revokePages(pages []byte) error { return unix.Mprotect(pages, unix.PROT_NONE) }

func unmapPages(pages []byte) error { return unix.Munmap(pages) }
