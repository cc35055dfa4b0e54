package access

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFailedLoginsAreSlowedAndLoggedOnEachProtocol(t *testing.T) {
	t.Parallel()
	for _, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			s, began := start(t, "users:\n"+root), time.Now()
			for _, l := range []login{{user: "root", password: "hunter2"}, {user: "hunter2", password: password}, {user: "root"}, {}} {
				if s.send(scheme, l, "/queue/a", "") == nil {
					t.Errorf("%+v got in", l)
				}
			}
			if took := time.Since(began); took < (50+100+200)*time.Millisecond {
				t.Errorf("three failures took only %s", took)
			}
			must(t, s.send(scheme, as("root"), "/queue/a", ""))
			log := s.logged()
			if strings.Count(log, "refused a login") != 3 || !strings.Contains(log, "protocol="+scheme+" user=root") || strings.Contains(log, "hunter2") {
				t.Errorf("the log should have each failure once, and no password:\n%s", log)
			}
		})
	}
}

// certify makes a certificate that parent signs or, if that is nil, an authority.
func certify(t *testing.T, parent *tls.Certificate, name string) tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name, Organization: []string{"Acme"}}, NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{{127, 0, 0, 1}}, DNSNames: []string{name + ".example.com"}, BasicConstraintsValid: true, IsCA: parent == nil,
	}
	if parent == nil {
		parent = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent.Leaf, key.Public(), parent.PrivateKey)
	must(t, err)
	leaf, err := x509.ParseCertificate(der)
	must(t, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

var secureSchemes = []string{"stomp+tls", "wss", "amqps", "https"}

// secureListeners writes the files of a gateway that an authority vouches for, as it must for clients.
func secureListeners(t *testing.T, dir string, authority tls.Certificate) (yaml string) {
	t.Helper()
	write := func(name, kind string, content []byte) string {
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	own := certify(t, &authority, "gateway")
	key, err := x509.MarshalPKCS8PrivateKey(own.PrivateKey)
	must(t, err)
	files := fmt.Sprintf("{cert: %q, key: %q, client_ca: %q}",
		write("cert", "CERTIFICATE", own.Leaf.Raw), write("key", "PRIVATE KEY", key), write("ca", "CERTIFICATE", authority.Leaf.Raw))
	for _, scheme := range secureSchemes {
		yaml += fmt.Sprintf("- {url: '%s://127.0.0.1:0', tls: %s}\n", scheme, files)
	}
	return "listeners:\n" + yaml
}

// bearing is a client that trusts an authority, and shows a certificate whoever has signed it.
func bearing(trusted, own tls.Certificate) login {
	roots := x509.NewCertPool()
	roots.AddCert(trusted.Leaf)
	show := func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &own, nil }
	return login{tls: &tls.Config{RootCAs: roots, GetClientCertificate: show}}
}

const certified = "users:\n" + root + `
- {name: by-name, certificate: shop, send: /queue/a}
- {name: by-subject, certificate: "CN=billing,O=Acme", send: /queue/a}
- {name: by-host, certificate: audit.example.com, send: /queue/a}
`

func TestAClientCertificateIsALogin(t *testing.T) {
	t.Parallel()
	authority := certify(t, nil, "authority")
	s := start(t, secureListeners(t, t.TempDir(), authority)+certified)
	named := func(name string) login { return bearing(authority, certify(t, &authority, name)) }
	withPassword := named("shop")
	withPassword.user, withPassword.password = "root", password
	reader, err := s.dialSTOMP("stomp+tls", withPassword)
	must(t, err)
	reader.subscribe("/queue/a")
	asAnother := named("shop")
	asAnother.user = "by-host"

	for _, scheme := range secureSchemes {
		for user, l := range map[string]login{"by-name": named("shop"), "by-subject": named("billing"), "by-host": named("audit"), "root": withPassword} {
			must(t, s.send(scheme, l, "/queue/a", user))
			if got := string(reader.expect(user).Get("JMSXUserID")); got != user {
				t.Errorf("%s: %s was taken for %q", scheme, user, got)
			}
		}
		expectError(t, s.send(scheme, named("shop"), "/queue/b", ""), denied)
		for what, l := range map[string]login{
			"the name of a user who has no certificate": named("root"),
			"a certificate that signs itself":           bearing(authority, certify(t, nil, "shop")),
			"another user's certificate":                asAnother,
		} {
			if s.send(scheme, l, "/queue/a", "") == nil {
				t.Errorf("%s: %s got in", scheme, what)
			}
		}
	}
}

func TestAReloadRenewsCertificates(t *testing.T) {
	t.Parallel()
	dir, old, renewed := t.TempDir(), certify(t, nil, "old"), certify(t, nil, "renewed")
	s := start(t, secureListeners(t, dir, old)+certified)
	connected, err := s.dialSTOMP("wss", bearing(old, certify(t, &old, "shop")))
	must(t, err)
	must(t, s.reload(secureListeners(t, dir, renewed)+certified))
	connected.send("/queue/a", "")
	for _, scheme := range secureSchemes {
		must(t, s.send(scheme, bearing(renewed, certify(t, &renewed, "shop")), "/queue/a", ""))
		if s.send(scheme, bearing(renewed, certify(t, &old, "shop")), "/queue/a", "") == nil {
			t.Errorf("%s still trusts the old authority", scheme)
		}
	}
}
