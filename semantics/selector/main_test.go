package selector

import (
	"flag"
	"log"
	"testing"
)

// TestMain fixes the seed of the property tests, so that a run can be repeated.
// Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
