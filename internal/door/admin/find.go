package admin

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/parlor/parlor/rooms"
)

// find narrows one page of rooms to those whose id or a player's name holds
// text. No index has the names, so a search costs a page at a time. The first
// page also gets the room that text names, wherever that one sorts.
func (d *door) find(text string, page []*rooms.Snapshot, first bool) ([]*rooms.Snapshot, error) {
	asCode := strings.ToUpper(strings.Join(strings.Fields(text), ""))
	ids := slices.Compact([]string{text, asCode})

	var found []*rooms.Snapshot
	if first {
		for _, id := range ids {
			room, err := d.Rooms.Peek(id)
			if err == nil {
				found = append(found, room)
			} else if rooms.Refusal(err).Code != rooms.RoomNotFound {
				return nil, err
			}
		}
	}
	wanted := fold(text)
	named := func(p rooms.Player) bool { return strings.Contains(fold(p.Name), wanted) }
	for _, room := range page {
		matches := strings.Contains(fold(room.ID()), wanted) || slices.ContainsFunc(room.Players(), named)
		if matches && !slices.Contains(ids, room.ID()) {
			found = append(found, room)
		}
	}
	return found, nil
}

// fold makes texts equal that differ only in case, or in how an accent is encoded.
func fold(text string) string { return norm.NFC.String(cases.Fold().String(text)) }
