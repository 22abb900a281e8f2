package sockjs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf16"
)

// The frames that carry no message.
const (
	frameOpen      = "o"
	frameHeartbeat = "h"
	frameClosed    = `c[3000,"Go away!"]`
	frameStopping  = `c[1001,"The server is stopping"]`
	frameOverflow  = `c[1008,"Messages were not being read"]`
	frameBusy      = `c[2010,"Another connection still open"]`
	frameBadJSON   = `c[1007,"Broken JSON encoding."]`
)

// appendMessage adds a message to an array frame, or begins one if frame is empty.
//
// The JSON is plain ASCII, since browsers mangle some other characters, and has
// no percent sign, since the client URI-decodes what comes by eventsource.
func appendMessage(frame, text []byte) []byte {
	if len(frame) == 0 {
		frame = append(frame, `a["`...)
	} else {
		frame = append(frame[:len(frame)-1], `,"`...)
	}
	for _, r := range string(text) {
		switch {
		case r == '"' || r == '\\':
			frame = append(frame, '\\', byte(r))
		case r == '\n':
			frame = append(frame, `\n`...)
		case r >= ' ' && r <= '~' && r != '%':
			frame = append(frame, byte(r))
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				frame = fmt.Appendf(frame, `\u%04x`, unit)
			}
		}
	}
	return append(frame, `"]`...)
}

// parseMessages reads what a client sends: a JSON array of strings, or one string.
func parseMessages(payload []byte) ([]string, error) {
	var messages []string
	var into any = &messages
	if bytes.HasPrefix(payload, []byte{'"'}) {
		messages = make([]string, 1)
		into = &messages[0]
	}
	err := json.Unmarshal(payload, into)
	return messages, err
}
