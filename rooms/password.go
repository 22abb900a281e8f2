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

func (s *Service) hashPassword(password string) []byte {
	salt := make([]byte, saltSize, saltSize+hashSize)
	_, _ = rand.Read(salt) // never fails
	return append(salt, s.derive(password, salt)...)
}

func (s *Service) checkPassword(password string, stored []byte) bool {
	return len(stored) == saltSize+hashSize &&
		subtle.ConstantTimeCompare(s.derive(password, stored[:saltSize]), stored[saltSize:]) == 1
}

// derive is slow, and must be called with no room locked. Keyboards differ in
// how they compose accents, so the text is normalised.
func (s *Service) derive(password string, salt []byte) []byte {
	s.hashing <- struct{}{}
	defer func() { <-s.hashing }()
	return argon2.IDKey(norm.NFC.Bytes([]byte(password)), salt, hashPasses, hashMemoryKB, 1, hashSize)
}
