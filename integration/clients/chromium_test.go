//go:build integration

package clients

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
)

func testChromium(t *testing.T) {
	needDebianPackage(t, "chromium", "--version")
	listed, unlisted := serveSite(t), serveSite(t)
	g := startGateway(t, "ws", listed.URL)
	g.play(t, listed.visit, stompScenarios(heartBeats, sendAndReceive.over("wss"), backlog.over("wss"))...)

	refused := func(ctx context.Context, j job) error {
		// A browser hides from the page why a WebSocket did not open.
		if err := unlisted.visit(ctx, j); err == nil || !strings.Contains(err.Error(), "wanted CONNECTED , got closed") {
			return errors.Join(errors.New("the page was not refused"), err)
		}
		return nil
	}
	g.play(t, refused,
		scenario{name: "unlisted_origin", function: sendAndReceive.name},
		scenario{name: "unlisted_origin_over_wss", function: sendAndReceive.name, scheme: "wss"})
}

// site serves the page of stompjs from an origin of its own.
type site struct {
	*httptest.Server
	profile  string
	outcomes chan string
}

func serveSite(t *testing.T) *site {
	profile, err := os.MkdirTemp("", "") //nolint:usetesting // a socket goes there, so the path must be short
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	s := &site{profile: profile, outcomes: make(chan string)}
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir("node")))
	routes.Handle("/node_modules/", http.FileServer(http.Dir(nodePackages(t))))
	routes.HandleFunc("POST /outcome", func(_ http.ResponseWriter, r *http.Request) {
		outcome, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		select {
		case s.outcomes <- string(outcome):
		case <-r.Context().Done():
		}
	})
	s.Server = httptest.NewServer(routes)
	t.Cleanup(s.Close)
	return s
}

// visit is a client: it opens the page, and waits for its outcome.
func (s *site) visit(ctx context.Context, j job) error {
	flags, err := chromiumFlags(s.profile, j.caFile)
	if err != nil {
		return err
	}
	page := s.URL + "/stompjs.html?" + url.Values{"url": {j.url}, "name": {j.name}, "case": {j.function}}.Encode()
	ctx, closeBrowser := context.WithCancel(ctx)
	defer closeBrowser()
	var log strings.Builder
	browser := command(ctx, &log, append([]string{"chromium", page}, flags...)...)
	// It is killed, and so cannot tidy up.
	browser.Env = append(browser.Environ(), "TMPDIR="+s.profile, "XDG_CONFIG_HOME="+s.profile)
	ended := make(chan error)
	go func() { ended <- browser.Run() }()
	select {
	case err := <-ended:
		_, _ = io.WriteString(j.output, log.String())
		return errors.Join(errors.New("the page gave no outcome"), err)
	case outcome := <-s.outcomes:
		closeBrowser()
		<-ended
		if outcome != "" {
			return errors.New(outcome)
		}
		return nil
	}
}

func chromiumFlags(profile, certFile string) ([]string, error) {
	trusted, err := keyDigest(certFile)
	flags := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--incognito", "--enable-logging=stderr", "--user-data-dir=" + profile,
		"--ignore-certificate-errors-spki-list=" + trusted,
		// It reaches nothing but loopback.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 { // it does not start as root otherwise
		flags = append(flags, "--no-sandbox")
	}
	return flags, err
}

// keyDigest is how Chromium's command line names a certificate.
func keyDigest(certFile string) (string, error) {
	text, err := os.ReadFile(certFile)
	if err != nil {
		return "", err
	}
	block, _ := pem.Decode(text)
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return "", fmt.Errorf("%s: %w", certFile, err)
	}
	digest := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(digest[:]), nil
}
