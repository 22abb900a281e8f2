package engineio

import (
	"bytes"
	"reflect"
	"testing"
)

var (
	v4       = dialect{}
	v3       = dialect{legacy: true}
	v3Base64 = dialect{legacy: true, base64: true}
)

func decodeAll(d dialect, contentType string, body []byte) (packets []packet, err error) {
	err = d.decodePayload(contentType, body, func(p packet) {
		p.data = append([]byte{}, p.data...)
		packets = append(packets, p)
	})
	return packets, err
}

var payloads = []struct {
	dialect     dialect
	contentType string
	body        string
	packets     []packet
}{
	{v4, textType, "4hi\x1e3\x1ebAQI=", []packet{{'4', false, []byte("hi")}, {'3', false, []byte{}}, {'4', true, []byte{1, 2}}}},
	{v3, textType, `23:42["chat message","🎉"]2:4é`, []packet{{'4', false, []byte(`2["chat message","🎉"]`)}, {'4', false, []byte("é")}}},
	{v3Base64, textType, "1:26:b4AQI=", []packet{{'2', false, []byte{}}, {'4', true, []byte{1, 2}}}},
	{v3, binaryType, "\x00\x01\x03\xff4🎉🎉🎉\x01\x02\xff\x04\xff", []packet{{'4', false, []byte("🎉🎉🎉")}, {'4', true, []byte{0xff}}}},
}

func TestPayloads(t *testing.T) {
	for _, c := range payloads {
		if got, err := decodeAll(c.dialect, c.contentType, []byte(c.body)); err != nil || !reflect.DeepEqual(got, c.packets) {
			t.Errorf("decoding %q: got %v, %v", c.body, got, err)
		}
		if contentType, body := c.dialect.encodePayload(c.packets); contentType != c.contentType || string(body) != c.body {
			t.Errorf("encoded %q as %s %q", c.body, contentType, body)
		}
	}
}

func TestBadPayloads(t *testing.T) {
	refuses := func(d dialect, contentType string, bodies ...string) {
		for _, body := range bodies {
			if packets, err := decodeAll(d, contentType, []byte(body)); err == nil {
				t.Errorf("%q gave %v", body, packets)
			}
		}
	}
	refuses(v4, textType, "", "abc", "7", "b!", "4\xff", "\x1e4a")
	refuses(v3, textType, "", "4a", "0:", "-1:4", "3:4a", "2:4🎉", "1:4x", "1:b", "99999999999999999999:4")
	refuses(v3, binaryType, "", "\x00\xff", "\x02\x01\xff4", "\x00\x0a\xff4123456789", "\x00\x02\xff4", "\x01\x01\xff\x02",
		"\x00"+string(bytes.Repeat([]byte{9}, 30))+"\xff4")
}

// Whatever decodes means the same after being encoded again.
func FuzzPayload(f *testing.F) {
	for _, c := range payloads {
		f.Add([]byte(c.body), c.dialect.legacy, c.dialect.base64, c.contentType == binaryType)
	}
	f.Fuzz(func(t *testing.T, body []byte, legacy, base64, binary bool) {
		d, contentType := dialect{legacy: legacy, base64: base64}, textType
		if binary {
			contentType = binaryType
		}
		_, _ = d.decodePacket(body, binary) // as a WebSocket message
		packets, err := decodeAll(d, contentType, body)
		if err != nil {
			return
		}
		contentType, body = d.encodePayload(packets)
		if again, err := decodeAll(d, contentType, body); err != nil || !reflect.DeepEqual(again, packets) {
			t.Fatalf("%v became %q and then %v, %v", packets, body, again, err)
		}
	})
}
