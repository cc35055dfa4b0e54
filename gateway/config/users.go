package config

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"jmsgate/gateway/auth"
	"jmsgate/semantics"
)

var userKeys = keys{
	known:  []string{"name", "password", "password_hash", "certificate", "send", "receive", "admin", "monitor"},
	secret: []string{"password", "password_hash"},
}

// User may log in. It has a Password or a PasswordHash, not both, unless it has only a Certificate.
type User struct {
	Name     string
	Password Secret
	// PasswordHash is bcrypt's, as `jmsgate passwd` prints it.
	PasswordHash Secret
	// Certificate is the subject, common name or an alternative name of the user's client certificate.
	Certificate string
	Rights      semantics.Rights
}

// BrokerUsers are the users as package semantics takes them.
func (c *Config) BrokerUsers() map[string]semantics.Rights {
	users := map[string]semantics.Rights{}
	for _, user := range c.Users {
		users[user.Name] = user.Rights
	}
	return users
}

func (c *Config) readUsers(v value) {
	for _, item := range v.list() {
		var user User
		fields := item.mapping(userKeys)
		item.require(fields, "name", "shop")
		if set(fields, "name", &user.Name, parseCredential) && slices.ContainsFunc(c.Users, func(other User) bool { return other.Name == user.Name }) {
			fields["name"].reject("an earlier user has this name; remove one")
		}
		if set(fields, "certificate", &user.Certificate, parseCertificateName) &&
			slices.ContainsFunc(c.Users, func(other User) bool { return other.Certificate == user.Certificate }) {
			fields["certificate"].reject("an earlier user has this certificate; remove one")
		}
		user.readPassword(item, fields)
		user.Rights = readRights(fields)
		c.Users = append(c.Users, user)
	}
}

// readRights gives a user whose rights are not stated at all every destination, but not admin.
func readRights(fields mapping) semantics.Rights {
	if !slices.ContainsFunc([]string{"send", "receive", "admin", "monitor"}, fields.has) {
		return semantics.Rights{Send: semantics.Everywhere(), Receive: semantics.Everywhere()}
	}
	rights := semantics.Rights{
		Send:    listOf(fields, "send", parsePattern),
		Receive: listOf(fields, "receive", parsePattern),
		Admin:   slices.Concat(listOf(fields, "admin", parseAdmin)...),
	}
	set(fields, "monitor", &rights.Monitor, parseBool)
	return rights
}

func parseAdmin(text string) ([]semantics.Destination, error) {
	switch all, err := parseBool(text); {
	case err == nil && all:
		return semantics.Everywhere(), nil
	case err == nil:
		return nil, nil
	case !strings.Contains(text, "/"):
		return nil, errors.New("expected true, false, or patterns such as [/queue/orders.>]")
	}
	pattern, err := parsePattern(text)
	return []semantics.Destination{pattern}, err
}

func parseCertificateName(text string) (string, error) {
	if _, err := parseBool(text); err == nil || strings.HasSuffix(text, ".pem") || strings.HasSuffix(text, ".crt") {
		return "", errors.New(`expected a name that the certificate bears, such as shop or "CN=shop,O=Acme"`)
	}
	return parseCredential(strings.TrimSpace(text))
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
	if !fields.has("certificate") {
		v.require(fields, "password", `"${SHOP_PASSWORD}", or add a password_hash from jmsgate passwd, or a certificate`)
	}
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
