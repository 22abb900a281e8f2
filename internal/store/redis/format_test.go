package redis

import (
	"reflect"
	"testing"

	redigo "github.com/gomodule/redigo/redis"

	"github.com/parlor/parlor/internal/store"
)

// Every later release must read these bytes, so none of them comes from the code.
func TestFormat1(t *testing.T) {
	const (
		zeros = "\x00\x00\x00\x00\x00\x00\x00"
		clock = 1_000_000
	)
	server := startServer(t)
	for _, command := range [][]any{
		{"HSET", "parlor:meta", "format", 1, "clock", clock, "seen", 5000},
		{"ZADD", "parlor:leases", 5500, "AAAAAAAAAAAA"},
		{"HSET", "parlor:record:room/a", "rev", zeros + "\x07" + zeros + "\x02", "value", "\x00state", "tags", "\x92\xa4open\xa3p/1"},
		{"ZADD", "parlor:log:room/a", 0, zeros + "\x01first", 0, zeros + "\x02second"},
		{"ZADD", "parlor:tag:open", 0, "room/a"},
		{"ZADD", "parlor:tag:p/1", 0, "room/a"},
		{"ZADD", "parlor:due", 2_000_000, "room/a"},
		{"HSET", "parlor:count", "room", 1},
	} {
		server.do(command...)
	}
	s, ctx := open(t, server.url()), t.Context()
	expect := func(want any) func(any, error) {
		return func(got any, err error) {
			t.Helper()
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, %v; want %v", got, err, want)
			}
		}
	}

	expect("2")(redigo.String(server.try("HGET", "parlor:meta", "format")))
	if now := s.Now(); now < clock+500 || now > clock+600_000 {
		t.Errorf("the clock reads %d, want it to go on from the end of the last lease", now)
	}
	expect(store.Record{Rev: rev(2), Value: []byte("\x00state")})(s.Load(ctx, "room/a"))
	expect([]store.Entry{{Seq: 1, Data: []byte("first")}, {Seq: 2, Data: []byte("second")}})(s.Log(ctx, "room/a", 0, 9))
	expect([]string{"room/a"})(s.Tagged(ctx, "p/1", "", 9))
	expect([]string{})(s.Due(ctx, 1_999_999, 9))
	expect([]string{"room/a"})(s.Due(ctx, 2_000_000, 9))
	expect(1)(s.Count(ctx, "room"))

	// Deleting finds the record's tags by its own list of them.
	must(t, s.Commit(ctx, &store.Change{Key: "room/a", From: rev(2)}))
	expect(0)(s.Count(ctx, "room"))
	expect(0)(redigo.Int(server.try("EXISTS", "parlor:record:room/a", "parlor:log:room/a", "parlor:tag:open", "parlor:tag:p/1", "parlor:due")))
}

// Raising the format stops every older node, so a node that cannot start must not.
func TestFailedStartLeavesTheFormat(t *testing.T) {
	server := startServer(t)
	server.do("HSET", "parlor:meta", "format", 1)
	server.do("ACL", "SETUSER", "mute", "on", ">s3cret", "~*", "resetchannels", "+@all")
	_, err := logOf(t, "redis://mute:s3cret@"+server.addr)
	if found, _ := redigo.Int(server.try("HGET", "parlor:meta", "format")); err == nil || found != 1 {
		t.Fatalf("Open returned %v, and left format %d", err, found)
	}
}
