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

func (c *Client) hashPassword(password string) ([]byte, error) {
	salt := make([]byte, saltSize, saltSize+hashSize)
	_, _ = rand.Read(salt) // never fails
	hash, err := c.derive(password, salt)
	return append(salt, hash...), err
}

func (c *Client) checkPassword(password string, stored []byte) (bool, error) {
	if len(stored) != saltSize+hashSize {
		return false, nil
	}
	hash, err := c.derive(password, stored[:saltSize])
	return subtle.ConstantTimeCompare(hash, stored[saltSize:]) == 1, err
}

// derive is slow, and must be called with no room locked. Keyboards differ in
// how they compose accents, so the text is normalised.
func (c *Client) derive(password string, salt []byte) (hash []byte, err error) {
	err = c.inTurn(&c.s.passwords, unlocking, func() {
		hash = argon2.IDKey(norm.NFC.Bytes([]byte(password)), salt, hashPasses, hashMemoryKB, 1, hashSize)
	})
	return hash, err
}
