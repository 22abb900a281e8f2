//go:build !linux

package websocket

import "net"

// park declines: only Linux has a link that needs no goroutine.
func park(net.Conn) (link, bool) { return nil, false }
