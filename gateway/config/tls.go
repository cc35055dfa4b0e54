package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// The key is secret in case it is written in place of its file's name.
var tlsKeys = keys{known: []string{"ca", "cert", "key", "server_name"}, secret: []string{"key"}}

// readTLS reads how to reach a broker, and the files named there. It is nil for tls: false.
func readTLS(v value) *tls.Config {
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if !v.isMapping() {
		if on, _ := parse(v, parseTLSSwitch); !on {
			return nil
		}
		return settings
	}
	fields := v.mapping(tlsKeys)
	set(fields, "ca", &settings.RootCAs, parseAuthorities)
	set(fields, "server_name", &settings.ServerName, parseNonEmpty)

	var cert, key []byte
	hasCert, hasKey := set(fields, "cert", &cert, readFile), set(fields, "key", &key, readFile)
	switch {
	case hasCert && hasKey:
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			v.fail("cert and key must be PEM files of one pair, and the key not encrypted: %v", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	case hasCert:
		v.require(fields, "key", "client.key")
	case hasKey:
		v.require(fields, "cert", "client.pem")
	}
	return settings
}

func parseTLSSwitch(text string) (bool, error) {
	on, err := parseBool(text)
	if err != nil {
		return false, errors.New("expected true, false, or files as in {ca: ca.pem}")
	}
	return on, nil
}

func parseAuthorities(path string) (*x509.CertPool, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(content) {
		return nil, errors.New("the file has no certificate in PEM form")
	}
	return pool, nil
}

func readFile(text string) ([]byte, error) {
	path, err := parsePath(text)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if failure, is := errors.AsType[*fs.PathError](err); is {
		return nil, fmt.Errorf("cannot read a file of this name: %w", failure.Err)
	}
	return content, err
}
