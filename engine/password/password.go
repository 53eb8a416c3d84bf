// Package password keeps passwords as SCRAM-SHA-256 verifiers, in the form that PostgreSQL stores and psql's \password sends:
//
//	SCRAM-SHA-256$iterations:salt$stored key:server key
package password

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/xdg-go/scram"

	"github.com/streamsql/streamsql/sqlerr"
)

const (
	prefix = "SCRAM-SHA-256$"
	// These are PostgreSQL's and libpq's, so that a decoy looks like any other verifier.
	iterations = 4096
	saltSize   = 16
	// maxIterations bounds the time that Matches can be made to take.
	maxIterations = 1 << 20
)

// A Verifier can check a password, and does not reveal it.
type Verifier scram.StoredCredentials

// New returns a verifier for a password or, if the text is one already, that.
func New(text string) (Verifier, error) {
	switch {
	case strings.HasPrefix(text, prefix):
		return Parse(text)
	case md5Hash.MatchString(text):
		return Verifier{}, sqlerr.Unsupported("an MD5 password").WithHint("Give the password itself, or its SCRAM-SHA-256 verifier.")
	}
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // never fails
	return derive(text, scram.KeyFactors{Salt: string(salt), Iters: iterations})
}

var md5Hash = regexp.MustCompile(`^md5[0-9a-f]{32}$`)

func derive(password string, factors scram.KeyFactors) (Verifier, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // clients take a password that SASLprep refuses as it is
		client, _ = scram.SHA256.NewClientUnprepped("", password, "") // never fails
	}
	credentials, err := client.GetStoredCredentialsWithError(factors)
	return Verifier(credentials), err
}

var errMalformed = sqlerr.New(pgerrcode.InvalidParameterValue, "invalid SCRAM-SHA-256 verifier")

// Parse is the inverse of Verifier.Stored.
func Parse(stored string) (v Verifier, err error) {
	fields := strings.FieldsFunc(strings.TrimPrefix(stored, prefix), func(r rune) bool { return r == ':' || r == '$' })
	if len(fields) != 4 {
		return v, errMalformed
	}
	var salt []byte
	for i, into := range []*[]byte{&salt, &v.StoredKey, &v.ServerKey} {
		if *into, err = base64.StdEncoding.DecodeString(fields[i+1]); err != nil {
			return v, errMalformed
		}
	}
	v.Salt = string(salt)
	v.Iters, err = strconv.Atoi(fields[0])
	if err != nil || v.Iters < 1 || v.Iters > maxIterations || len(v.StoredKey) != sha256.Size || len(v.ServerKey) != sha256.Size {
		return v, errMalformed
	}
	return v, nil
}

// Stored returns the verifier as text.
func (v Verifier) Stored() string {
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s%d:%s$%s:%s", prefix, v.Iters, encode([]byte(v.Salt)), encode(v.StoredKey), encode(v.ServerKey))
}

// Matches reports whether the verifier is a password's.
func (v Verifier) Matches(password string) bool {
	derived, err := derive(password, v.KeyFactors)
	return err == nil && hmac.Equal(derived.StoredKey, v.StoredKey)
}

// Decoy returns a verifier that nothing matches, for a user who has none. Like a real one it shows the
// same salt every time, and without v nobody can work that salt out.
func (v Verifier) Decoy(user string) Verifier {
	mac := hmac.New(sha256.New, v.ServerKey)
	mac.Write([]byte("decoy\x00" + user))
	none := make([]byte, sha256.Size)
	return Verifier{KeyFactors: scram.KeyFactors{Salt: string(mac.Sum(nil)[:saltSize]), Iters: iterations}, StoredKey: none, ServerKey: none}
}
