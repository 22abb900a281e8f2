package room

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// moveIDs remembers a player's last accepted move ids, and the version that
// each made. It is kept packed, oldest first, as it is stored. A collision of
// hashes could only trouble the player who chose the ids.
type moveIDs []byte

const (
	moveIDsKept = 32
	moveIDSize  = 8 + 5 // a hash and a 40-bit version
)

func (m moveIDs) find(id string) (version uint64, ok bool) {
	hash := xxhash.Sum64String(id)
	for item := range slices.Chunk(m, moveIDSize) {
		if binary.LittleEndian.Uint64(item) == hash {
			return binary.LittleEndian.Uint64(item[moveIDSize-8:]) >> 24, true
		}
	}
	return 0, false
}

// with returns ids that also hold id. It writes in the spare room after m, which
// is safe because a room has only one draft at a time.
func (m moveIDs) with(id string, version uint64) moveIDs {
	kept := m[max(0, len(m)-(moveIDsKept-1)*moveIDSize):]
	next := binary.LittleEndian.AppendUint64(kept, xxhash.Sum64String(id))
	return binary.LittleEndian.AppendUint64(next, version)[:len(kept)+moveIDSize]
}
