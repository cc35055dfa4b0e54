package config

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"jmsgate/gateway/auth"
)

var userKeys = keys{
	known:      []string{"name", "password", "password_hash"},
	secret:     []string{"password", "password_hash"},
	missing:    []string{"send", "receive", "admin"},
	whyMissing: "rights are " + notInThisRelease + ", where every user may send and receive everywhere",
}

// User may log in. It has a Password or a PasswordHash, not both.
type User struct {
	Name     string
	Password Secret
	// PasswordHash is bcrypt's, as `jmsgate passwd` prints it.
	PasswordHash Secret
}

func (c *Config) readUsers(v value) {
	for _, item := range v.list() {
		var user User
		fields := item.mapping(userKeys)
		item.require(fields, "name", "shop")
		taken := func(other User) bool { return other.Name == user.Name }
		if set(fields, "name", &user.Name, parseCredential) && slices.ContainsFunc(c.Users, taken) {
			fields["name"].reject("an earlier user has this name; remove one")
		}
		user.readPassword(item, fields)
		c.Users = append(c.Users, user)
	}
}

func (u *User) readPassword(v value, fields mapping) {
	hash, hashed := fields["password_hash"]
	if _, plain := fields["password"]; plain && hashed {
		hash.fail("password is given too; keep only one of the two")
		return
	}
	if hashed {
		set(fields, "password_hash", &u.PasswordHash, parsePasswordHash)
		return
	}
	v.require(fields, "password", `"${SHOP_PASSWORD}", or add a password_hash from jmsgate passwd`)
	set(fields, "password", (*string)(&u.Password), parseCredential)
}

func parseCredential(text string) (string, error) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("it has a line break or another control character, which no client could send")
	}
	return parseNonEmpty(text)
}

func parsePasswordHash(text string) (Secret, error) {
	hash := strings.TrimSpace(text)
	return Secret(hash), auth.CheckHash(hash)
}

func (c *Config) readAllowAnonymous(v value) {
	c.AllowAnonymous, _ = parse(v, parseBool)
	// One that was left over from a test rig must not open a gateway that has users.
	if c.AllowAnonymous && len(c.Users) > 0 {
		v.fail("there are users, so every client must log in; remove this, or the users")
	}
}
