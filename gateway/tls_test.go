package gateway_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"jmsgate/gateway"
)

func writePEM(t *testing.T, kind string, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file.pem")
	check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return path
}

func TestTLSFilesReachKafka(t *testing.T) {
	// Package httptest has a self-signed certificate for 127.0.0.1.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	pair := donor.TLS.Certificates[0]
	privateKey, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	check(t, err)
	cert, key := writePEM(t, "CERTIFICATE", pair.Certificate[0]), writePEM(t, "PRIVATE KEY", privateKey)

	address := fakeKafka(t, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert}))
	checkWith := func(settings string) error {
		return gateway.Check(newConfig(t, fmt.Sprintf(besideKafka, address, "tls: "+settings)))
	}
	check(t, checkWith(fmt.Sprintf("{ca: %q, cert: %q, key: %q}", cert, cert, key)))
	expectError(t, checkWith("true"), "certificate")
}
