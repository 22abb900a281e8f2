package server

import (
	"net"
	"net/netip"
	"testing"
)

func TestAdvertised(t *testing.T) {
	for _, test := range []struct{ setting, listening, want string }{
		{"", "[::]:8080", "http://10.0.0.7:8080"},
		{"", "0.0.0.0:8080", "http://10.0.0.7:8080"},
		{"", "127.0.0.1:3000", "http://127.0.0.1:3000"},
		{"", "[fd00::7]:3000", "http://[fd00::7]:3000"},
		{"https://node1.internal/parlor", "[::]:8080", "https://node1.internal/parlor"},
		{"node1:8080", "[::]:8080", ""},
		{"http://user:password@node1", "[::]:8080", ""},
	} {
		listening := net.TCPAddrFromAddrPort(netip.MustParseAddrPort(test.listening))
		got, err := advertised(test.setting, listening, netip.MustParseAddr("10.0.0.7"))
		if got != test.want || (err != nil) != (test.want == "") {
			t.Errorf("%q on %s: got %q, %v; want %q", test.setting, test.listening, got, err, test.want)
		}
	}
}
