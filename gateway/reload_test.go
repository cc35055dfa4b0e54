package gateway

import (
	"fmt"
	"slices"
	"testing"

	"jmsgate/gateway/config"
	"jmsgate/internal/selfsigned"
)

func TestAReloadNamesBridgesOnlyIfOneHasChanged(t *testing.T) {
	ca, _, err := selfsigned.Write(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	const yaml = `bridges: [{name: b, from: /queue/a, set: {site: %s}, to: {url: "amqps://127.0.0.1", destination: /queue/a, tls: {ca: %q}}}]`
	withSite := func(site string) *config.Config {
		cfg, err := config.Parse(config.DefaultFile, fmt.Appendf(nil, yaml, site, ca))
		if err != nil {
			t.Fatal(err)
		}
		return cfg
	}
	for site, want := range map[string][]string{"east": nil, "west": {"bridges"}} {
		if got := changedSections(withSite("east"), withSite(site)); !slices.Equal(got, want) {
			t.Errorf("from east to %s: got %q, want %q", site, got, want)
		}
	}
}
