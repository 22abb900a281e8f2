package rooms

import (
	"crypto/rand"
	"crypto/subtle"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// A stored password is a salt and then its Argon2id hash. The costs are part of
// the stored format.
const (
	saltSize     = 16
	hashSize     = 16
	hashPasses   = 2
	hashMemoryKB = 19 << 10
)

// passwords hashes passwords, a few at a time.
type passwords struct{ slots chan struct{} }

func (p *passwords) init(slots int) { p.slots = make(chan struct{}, slots) }

func (p *passwords) hash(password string) []byte {
	salt := make([]byte, saltSize, saltSize+hashSize)
	_, _ = rand.Read(salt) // never fails
	return append(salt, p.derive(password, salt)...)
}

func (p *passwords) check(password string, stored []byte) bool {
	return len(stored) == saltSize+hashSize &&
		subtle.ConstantTimeCompare(p.derive(password, stored[:saltSize]), stored[saltSize:]) == 1
}

// derive is slow, and must be called with no room locked. Keyboards differ in
// how they compose accents, so the text is normalised.
func (p *passwords) derive(password string, salt []byte) []byte {
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	return argon2.IDKey(norm.NFC.Bytes([]byte(password)), salt, hashPasses, hashMemoryKB, 1, hashSize)
}
