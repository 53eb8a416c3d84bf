package password

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"sync"
)

// memoKey keeps what a Memo holds from being looked up in a table of hashes.
var memoKey = []byte(rand.Text())

// A Memo spares the slow hash for a password that comes with every request. A wrong one always pays for it.
// The zero Memo is ready, and safe for concurrent use.
type Memo struct {
	matched sync.Map // by user, a keyed hash of the last verifier and password that did
}

// Matches is Verifier.Matches for a user's verifier.
func (m *Memo) Matches(user string, v Verifier, password string) bool {
	mac := hmac.New(sha256.New, memoKey)
	mac.Write(v.StoredKey)
	mac.Write([]byte(password))
	sum := mac.Sum(nil)
	if last, ok := m.matched.Load(user); ok && hmac.Equal(last.([]byte), sum) {
		return true
	}
	if !v.Matches(password) {
		return false
	}
	m.matched.Store(user, sum)
	return true
}
