package fleet_test

import (
	"os"
	"testing"

	"gopkg.in/yaml.v3"

	"jmsgate/gateway/config"
)

func TestTheKubernetesExampleAdvertisesItsPod(t *testing.T) {
	manifest, err := os.ReadFile("../../deploy/kubernetes/fleet.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var configMap struct{ Data map[string]string }
	if err := yaml.Unmarshal(manifest, &configMap); err != nil {
		t.Fatal(err)
	}
	t.Setenv("POD_IP", "10.1.2.3")
	t.Setenv("FLEET_SECRET", "a secret that is long enough")
	t.Setenv("JMSGATE_PASSWORD", "password")
	cfg, err := config.Parse("bridge.yaml", []byte(configMap.Data["bridge.yaml"]))
	if err != nil {
		t.Fatal(err)
	}
	if cfg.Fleet.Advertise != "10.1.2.3:61620" {
		t.Errorf("it advertises %s", cfg.Fleet.Advertise)
	}
}
