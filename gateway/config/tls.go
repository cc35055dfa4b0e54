package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const notAPair = "cert and key must be PEM files of one pair, and the key not encrypted"

// The key is secret in case it is written in place of its file's name.
var (
	tlsKeys       = keys{known: []string{"ca", "cert", "key", "server_name"}, secret: []string{"key"}}
	serverTLSKeys = keys{known: []string{"cert", "key", "client_ca"}, secret: []string{"key"}}
)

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
	if fields.has("cert") || fields.has("key") {
		settings.Certificates = readKeyPair(v, fields, "client")
	}
	return settings
}

// readServerTLS reads a listener's certificate, and whom it asks for one.
func readServerTLS(v value) *tls.Config {
	if !v.isMapping() {
		v.concealed().reject("expected files, as in {cert: server.pem, key: server.key}")
		return nil
	}
	fields := v.mapping(serverTLSKeys)
	var clients *x509.CertPool
	set(fields, "client_ca", &clients, parseAuthorities)
	return serverTLS(readKeyPair(v, fields, "server"), clients)
}

// ServerTLS is a listener's tls from the names of its files. clientCA may be empty.
func ServerTLS(cert, key, clientCA string) (*tls.Config, error) {
	files, err := ClientTLS(clientCA, cert, key)
	if err != nil {
		return nil, err
	}
	return serverTLS(files.Certificates, files.RootCAs), nil
}

// ClientTLS is a client's tls from the names of its files. It may lack the first, or the other two.
func ClientTLS(ca, cert, key string) (settings *tls.Config, err error) {
	settings = &tls.Config{MinVersion: tls.VersionTLS12}
	if ca != "" {
		if settings.RootCAs, err = parseAuthorities(ca); err != nil {
			return nil, fmt.Errorf("%s: %w", ca, err)
		}
	}
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf(notAPair+": %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

func serverTLS(own []tls.Certificate, clients *x509.CertPool) *tls.Config {
	settings := &tls.Config{MinVersion: tls.VersionTLS12, Certificates: own, ClientCAs: clients}
	if clients != nil {
		settings.ClientAuth = tls.RequireAndVerifyClientCert
	}
	return settings
}

func readKeyPair(v value, fields mapping, example string) []tls.Certificate {
	v.require(fields, "cert", example+".pem")
	v.require(fields, "key", example+".key")
	var cert, key []byte
	if hasCert, hasKey := set(fields, "cert", &cert, readFile), set(fields, "key", &key, readFile); !hasCert || !hasKey {
		return nil
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		v.fail(notAPair+": %v", err)
	}
	return []tls.Certificate{pair}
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
