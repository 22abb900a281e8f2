package sandbox

import "golang.org/x/sys/windows"

// mapPages returns memory that Go does not manage. A page is not resident until it is used.
func mapPages(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return bytesAt(address, size), nil
}

// revokePages makes every later use of the memory a fault.
func revokePages(pages []byte) error {
	return windows.VirtualProtect(addressOf(pages), uintptr(len(pages)), windows.PAGE_NOACCESS, new(uint32))
}

func unmapPages(pages []byte) error {
	return windows.VirtualFree(addressOf(pages), 0, windows.MEM_RELEASE)
}
