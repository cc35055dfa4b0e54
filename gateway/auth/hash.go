package auth

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/crypto/bcrypt"
)

const (
	// maxHashedLength is all of a password that bcrypt looks at.
	maxHashedLength = 72
	// maxCost takes seconds. Every refused login pays the cost, so a higher one is a mistake.
	maxCost = 16
)

var hashPattern = regexp.MustCompile(`^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$`)

// Hash returns the bcrypt hash of a password, with a new salt.
func Hash(password string) (string, error) {
	switch {
	case password == "":
		return "", errors.New("the password is empty")
	case len(password) > maxHashedLength:
		return "", fmt.Errorf("the password has more than the %d bytes that bcrypt takes", maxHashedLength)
	case strings.ContainsFunc(password, unicode.IsControl):
		return "", errors.New("the password has a line break or another control character, which no client could send")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// CheckHash says why a hash cannot be used. It does not quote it.
func CheckHash(hash string) error {
	_, err := costOf(hash)
	return err
}

func costOf(hash string) (int, error) {
	cost, err := bcrypt.Cost([]byte(hash))
	switch {
	case err != nil || !hashPattern.MatchString(hash):
		return 0, errors.New("expected a bcrypt hash of 60 characters that begins with $2; make one with `jmsgate passwd`")
	case cost > maxCost:
		return 0, fmt.Errorf("with a bcrypt cost above %d, a login takes too long; make a hash with `jmsgate passwd`", maxCost)
	}
	return cost, nil
}

func matchesHash(hash, password string) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil && len(password) <= maxHashedLength
}
