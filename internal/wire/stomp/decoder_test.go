package stomp

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// decodeAll feeds a stream in pieces of one size.
func decodeAll(stream []byte, v version, piece int) (frames []frame, err error) {
	var d decoder
	for part := range slices.Chunk(stream, piece) {
		d.feed(part)
		for {
			f, err := d.next(v)
			if err != nil {
				return frames, err
			}
			if f == nil {
				break
			}
			frames = append(frames, *f)
		}
		if len(d.unread) >= maxFrame {
			panic("the decoder holds more than a frame")
		}
	}
	return frames, nil
}

var decoderCases = []struct {
	name    string
	version version
	stream  string
	want    string // the frames, or part of the error
}{
	{"plain", v12, "A\nk:v\n\nbody\x00", `A [{"k" "v"}] "body";`},
	{"CRLF", v12, "A\r\nk:v\r\n\r\n\x00\r\n", `A [{"k" "v"}] "";`},
	{"packed among heart-beats", v12, "\n\nA\n\n\x00\nB\n\n\x00\n", `A [] "";B [] "";`},
	{"NUL in a counted body", v12, "A\ncontent-length:3\n\na\x00b\x00", `A [{"content-length" "3"}] "a\x00b";`},
	{"the first content-length counts", v12, "A\ncontent-length:1\ncontent-length:9\n\na\x00", `"a";`},
	{"1.2 escapes", v12, "A\n" + `a\cb:\\n\n\r` + "\n\n\x00", `A [{"a:b" "\\n\n\r"}] "";`},
	{"1.2 keeps spaces", v12, "A\nk: v \n\n\x00", `A [{"k" " v "}] "";`},
	{"a bare colon in a value", v12, "A\nk:a:b\n\n\x00", `A [{"k" "a:b"}] "";`},
	{"1.1 has no CR escape", v11, "A\nk:\\r\n\n\x00", "STOMP 1.1 does not define"},
	{"1.0 pads and has no escapes", v10, "A\nk: \\t \n\n\x00", `A [{"k" "\\t"}] "";`},
	{"undefined escape", v12, "A\nk:\\t\n\n\x00", "STOMP 1.2 does not define"},
	{"half an escape", v12, "A\nk:\\\n\n\x00", "STOMP 1.2 does not define"},
	{"no colon", v12, "A\nk\n\n\x00", `"k" has no colon`},
	{"no blank line", v12, "A\nk:v\n\x00", "before the blank line"},
	{"not UTF-8", v12, "A\nk:\xff\n\n\x00", "not UTF-8"},
	{"negative length", v12, "A\ncontent-length:-1\n\n\x00", "not a number of bytes"},
	{"short length", v12, "A\ncontent-length:1\n\nab\x00", "longer than its content-length"},
	{"huge length", v12, "A\ncontent-length:18446744073709551615\n\n", "larger than 16384"},
	{"largest frame", v12, "A\n\n" + strings.Repeat("x", maxFrame-4) + "\x00", `xx";`},
	{"a byte more", v12, "A\n\n" + strings.Repeat("x", maxFrame-3) + "\x00", "larger than 16384"},
	{"endless command", v12, strings.Repeat("x", maxFrame), "larger than 16384"},
	{"endless headers", v12, "A\n" + strings.Repeat("k:v\n", maxFrame/4), "larger than 16384"},
}

func TestDecoder(t *testing.T) {
	for _, c := range decoderCases {
		t.Run(c.name, func(t *testing.T) {
			for _, piece := range []int{1 + len(c.stream)/100, 7, len(c.stream)} {
				frames, err := decodeAll([]byte(c.stream), c.version, piece)
				var got strings.Builder
				for _, f := range frames {
					fmt.Fprintf(&got, "%s %q %q;", f.command, f.headers, f.body)
				}
				if err != nil {
					got.WriteString(err.Error())
				}
				if !strings.Contains(got.String(), c.want) {
					t.Errorf("in pieces of %d: got %.200s, want %s", piece, &got, c.want)
				}
			}
		})
	}
}

func FuzzDecoder(f *testing.F) {
	for _, c := range decoderCases {
		if len(c.stream) < 100 {
			f.Add([]byte(c.stream), uint8(c.version), uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte, v, piece uint8) {
		whole, wholeErr := decodeAll(stream, version(v%3), len(stream)+1)
		split, splitErr := decodeAll(stream, version(v%3), int(piece)+1)
		if !reflect.DeepEqual(whole, split) || fmt.Sprint(wholeErr) != fmt.Sprint(splitErr) {
			t.Fatalf("whole: %q, %v\nsplit: %q, %v", whole, wholeErr, split, splitErr)
		}
		for _, f := range whole {
			encoded := f.encode(v12)
			if len(encoded) > maxFrame || strings.HasSuffix(f.command, "\r") {
				continue // grown by escapes, or not a command that can be written
			}
			if again, err := decodeAll(encoded, v12, len(encoded)); err != nil || !reflect.DeepEqual(again, []frame{f}) {
				t.Fatalf("%q came back as %q, %v", f, again, err)
			}
		}
	})
}

// Whatever a client sends, it gets well-formed text back and leaves nothing behind.
func FuzzSession(f *testing.F) {
	f.Add([]byte(connect12 + "SUBSCRIBE\nid:a\\cb\ndestination:/topic/a\nreceipt:1\n\n\x00UNSUBSCRIBE\nid:a\\cb\n\n\x00"))
	f.Add([]byte("STOMP\n\n\x00SUBSCRIBE\ndestination: /topic/a\n\n\x00DISCONNECT\nreceipt:x\n\n\x00"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		c := dial()
		c.Receive(stream)
		c.Closed()
		out := c.take()
		if _, err := decodeAll([]byte(out), v10, len(out)+1); err != nil && len(out) < maxFrame || !utf8.ValidString(out) {
			t.Fatalf("sent %q: %v", out, err)
		}
		if c.live != 0 {
			t.Fatalf("%d subscriptions were left", c.live)
		}
	})
}
