package auth

import (
	"crypto/x509"
	"slices"
	"strings"
)

// certified returns the user whose verified certificate the client has, if any. A client
// that logs in under another name goes by its password, so one certificate can serve many users.
func (u *Users) certified(a Attempt) string {
	if a.TLS == nil || len(a.TLS.VerifiedChains) == 0 {
		return ""
	}
	for _, name := range namesOf(a.TLS.VerifiedChains[0][0]) {
		if user := u.byCertificate[name]; user != "" && (a.Login == "" || a.Login == user) {
			return user
		}
	}
	return ""
}

// namesOf lists the most exact name first.
func namesOf(c *x509.Certificate) []string {
	names := []string{c.Subject.String()}
	// Otherwise a common name that is spelt like a whole subject would pass for one.
	if !strings.Contains(c.Subject.CommonName, "=") {
		names = append(names, c.Subject.CommonName)
	}
	for _, uri := range c.URIs {
		names = append(names, uri.String())
	}
	return slices.Concat(names, c.DNSNames, c.EmailAddresses)
}
