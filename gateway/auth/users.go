// Package auth checks logins. Neither its answer nor the time that a refusal
// takes tells whether a user exists, or how close a password came.
package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
)

// ErrRefused is the one answer to every login that fails.
var ErrRefused = errors.New("wrong login or password")

// User has a Password, or else the bcrypt Hash of one, or a Certificate beside or in place of them.
type User struct {
	Name, Password, Hash string
	// Certificate is the subject, the common name or an alternative name of a client certificate.
	Certificate string
}

// Users checks logins, from any goroutine.
type Users struct {
	accounts      map[string]*account
	byCertificate map[string]string
	stranger      account
	// key makes digests useless outside this process.
	key []byte
	// decoys has a hash for each bcrypt cost in use.
	decoys map[int]string
	// hashing bounds the processors that a flood of logins can take from messages.
	hashing chan struct{}
	matches func(hash, password string) bool
}

type account struct {
	hash string
	cost int
	// digest is that of the password, once it is known. It spares a client that
	// connects often the time of bcrypt.
	digest atomic.Pointer[[]byte]
}

// New returns the checker for some users.
func New(users []User) (*Users, error) {
	u := &Users{
		accounts:      map[string]*account{},
		byCertificate: map[string]string{},
		key:           []byte(rand.Text()),
		decoys:        map[int]string{},
		hashing:       make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)),
		matches:       matchesHash,
	}
	u.stranger.digest.Store(u.digestOf(rand.Text()))
	for _, user := range users {
		a, err := u.newAccount(user)
		if err != nil {
			return nil, fmt.Errorf("user %q: %w", user.Name, err)
		}
		u.accounts[user.Name] = a
		if user.Certificate != "" {
			u.byCertificate[user.Certificate] = user.Name
		}
	}
	return u, nil
}

func (u *Users) newAccount(user User) (*account, error) {
	a := &account{hash: user.Hash}
	a.digest.Store(u.stranger.digest.Load())
	var err error
	switch {
	case user.Name == "", user.Password != "" && user.Hash != "", user == User{Name: user.Name}:
		err = errors.New("a user needs a name, and a password, a hash or a certificate, but not the first two together")
	case user.Password != "":
		a.digest.Store(u.digestOf(user.Password))
	case user.Hash != "":
		a.cost, err = costOf(user.Hash)
		u.decoys[a.cost] = user.Hash
	}
	return a, err
}

// Authenticate returns nil or ErrRefused.
func (u *Users) Authenticate(login, password string) error {
	a := u.accounts[login]
	if a == nil {
		a = &u.stranger
	}
	digest := u.digestOf(password)
	if hmac.Equal(*digest, *a.digest.Load()) {
		return nil
	}
	if !u.matchesSlowly(a, password) {
		return ErrRefused
	}
	a.digest.Store(digest)
	return nil
}

// matchesSlowly runs bcrypt once at each cost in use, whoever the account is.
func (u *Users) matchesSlowly(a *account, password string) (matched bool) {
	u.hashing <- struct{}{}
	defer func() { <-u.hashing }()
	for cost, decoy := range u.decoys {
		if cost == a.cost {
			matched = u.matches(a.hash, password)
		} else {
			u.matches(decoy, password)
		}
	}
	return matched
}

// digestOf has one length for all passwords, so comparing two takes constant time.
func (u *Users) digestOf(password string) *[]byte {
	mac := hmac.New(sha256.New, u.key)
	mac.Write([]byte(password))
	return new(mac.Sum(nil))
}

// forLog hides a login that is no user's, since it may be a password in the wrong field.
func (u *Users) forLog(login string) string {
	if u.accounts[login] == nil {
		return "(unknown)"
	}
	return login
}
