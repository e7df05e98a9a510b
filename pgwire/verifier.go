package pgwire

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
)

// A verifier checks a password, and cannot stand in for it. It is kept in PostgreSQL's form,
// SCRAM-SHA-256$iterations:salt$StoredKey:ServerKey, which is what psql's \password sends.
const (
	scramMechanism = "SCRAM-SHA-256"
	// The figures are PostgreSQL's. A client pays for the iterations each time it connects.
	scramIterations = 4096
	saltBytes       = 16
)

// NewVerifier returns the verifier of a password, or the password itself if it is one already.
func NewVerifier(password string) (string, error) {
	if _, ok := parseVerifier(password); ok {
		return password, nil
	}
	salt := make([]byte, saltBytes)
	if _, err := rand.Read(salt); err != nil {
		return "", err
	}
	stored, err := deriveKeys(password, scram.KeyFactors{Salt: string(salt), Iters: scramIterations})
	return formatVerifier(salt, stored.StoredKey, stored.ServerKey), err
}

// IsVerifierOf reports whether a verifier is that of a password, or is the very text given.
func IsVerifierOf(verifier, password string) bool {
	stored, ok := parseVerifier(verifier)
	if !ok || verifier == password {
		return verifier == password
	}
	derived, err := deriveKeys(password, stored.KeyFactors)
	return err == nil && hmac.Equal(derived.StoredKey, stored.StoredKey)
}

func deriveKeys(password string, factors scram.KeyFactors) (scram.StoredCredentials, error) {
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil {
		// Clients use the bytes of a password that cannot be normalised.
		if client, err = scram.SHA256.NewClientUnprepped("", password, ""); err != nil {
			return scram.StoredCredentials{}, err
		}
	}
	return client.GetStoredCredentialsWithError(factors)
}

// DecoyVerifier returns a verifier that no password meets, for a user that has none.
// Under one key a user's salt never changes, so it does not tell which users exist.
func DecoyVerifier(key, user string) string {
	salt := hmac.New(sha256.New, []byte(key))
	salt.Write([]byte(user))
	unmet := make([]byte, sha256.Size)
	return formatVerifier(salt.Sum(nil)[:saltBytes], unmet, unmet)
}

func formatVerifier(salt, storedKey, serverKey []byte) string {
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s$%d:%s$%s:%s", scramMechanism, scramIterations, encode(salt), encode(storedKey), encode(serverKey))
}

func parseVerifier(verifier string) (stored scram.StoredCredentials, ok bool) {
	parts := strings.FieldsFunc(verifier, func(r rune) bool { return r == '$' || r == ':' })
	if len(parts) != 5 || parts[0] != scramMechanism {
		return stored, false
	}
	var decoded [3][]byte
	iterations, err := strconv.Atoi(parts[1])
	for i := 0; i < len(decoded) && err == nil; i++ {
		decoded[i], err = base64.StdEncoding.DecodeString(parts[2+i])
	}
	stored = scram.StoredCredentials{KeyFactors: scram.KeyFactors{Salt: string(decoded[0]), Iters: iterations}, StoredKey: decoded[1], ServerKey: decoded[2]}
	return stored, err == nil && iterations > 0 && len(stored.StoredKey) == sha256.Size && len(stored.ServerKey) == sha256.Size
}
