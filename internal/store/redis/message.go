package redis

import (
	"strings"

	"github.com/parlor/parlor/internal/store"
)

// A published payload is noteMark and the data, or hintMark, the committing
// node, both revisions and the value.
const (
	noteMark = "n"
	hintMark = "h"
	nodeSize = 12
)

func hintHeader(node string, from, to store.Revision) []byte {
	b := make([]byte, 0, len(hintMark)+nodeSize+2*revisionSize)
	b = append(append(b, hintMark...), node...)
	return appendRevision(appendRevision(b, from), to)
}

// parseMessage reports false for node's own hints, and for what no node sent.
func parseMessage(node, topic, payload string) (store.Message, bool) {
	if data, ok := strings.CutPrefix(payload, noteMark); ok {
		return store.Message{Kind: store.Note, Topic: topic, Data: []byte(data)}, true
	}
	hint, ok := strings.CutPrefix(payload, hintMark)
	if !ok || len(hint) < nodeSize+2*revisionSize || hint[:nodeSize] == node {
		return store.Message{}, false
	}
	b := []byte(hint[nodeSize:])
	return store.Message{
		Kind:  store.Hint,
		Topic: topic,
		From:  readRevision(b),
		To:    readRevision(b[revisionSize:]),
		Data:  b[2*revisionSize:],
	}, true
}
