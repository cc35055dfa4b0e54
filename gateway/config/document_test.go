package config_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"jmsgate/gateway/config"
)

func utf16(t testing.TB, order unicode.Endianness, bom unicode.BOMPolicy, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestHowAFileWasSavedDoesNotMatter(t *testing.T) {
	want := mustParse(t, everyKey)
	for name, text := range map[string]string{
		"CRLF":                 strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"BOM":                  "\uFEFF" + everyKey,
		"UTF-16LE":             utf16(t, unicode.LittleEndian, unicode.UseBOM, everyKey),
		"UTF-16BE":             utf16(t, unicode.BigEndian, unicode.UseBOM, everyKey),
		"trailing blanks":      strings.ReplaceAll(everyKey, "\n", "  \n"),
		"empty documents":      "---" + everyKey + "---\n",
		"Latin-1 in a comment": "# caf\xe9" + everyKey,
		"upper-case values":    strings.NewReplacer("embedded", "Embedded", "false", "FALSE", "stomp:", "STOMP:", "GiB", "GIB").Replace(everyKey),
	} {
		equal(t, name, mustParse(t, text), want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	f.Add(threeBackends)
	f.Add(utf16(f, unicode.LittleEndian, unicode.UseBOM, everyKey))
	f.Add("&a {<<: *a, limits: *a, declare: [*a]}")
	for _, mistake := range mistakes {
		f.Add(mistake.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cfg, err := config.Parse("bridge.yaml", []byte(text))
		if err == nil {
			checkUsable(t, cfg)
			return
		}
		problems, _ := errors.AsType[config.Problems](err)
		if lines := strings.Count(err.Error(), "\n") + 1; lines != len(problems) {
			t.Errorf("%d problems on %d lines:\n%v", len(problems), lines, err)
		}
	})
}

func checkUsable(t *testing.T, cfg *config.Config) {
	if len(cfg.Listeners) == 0 || len(cfg.Backends) == 0 || int64(cfg.Limits.MaxMessageSize) > cfg.Limits.Memory {
		t.Errorf("accepted %+v", cfg)
	}
	for _, listener := range cfg.Listeners {
		if !listener.Address.Addr().IsLoopback() && len(cfg.Users) == 0 && !cfg.AllowAnonymous {
			t.Errorf("accepted the listener %s", listener)
		}
	}
	if route, err := cfg.RouteOf("/queue/a"); err != nil || route.Backend.Type == "" {
		t.Errorf("/queue/a has the route %+v: %v", route, err)
	}
}
