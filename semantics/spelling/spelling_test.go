package spelling

import "testing"

func TestClosest(t *testing.T) {
	choices := []string{"id", "region", "regions", "type", "max_deliveries"}
	for word, want := range map[string]string{
		"REGION": "region", "regoin": "region", "regionss": "regions", "tpye": "type",
		"max_delivery": "max_deliveries", "x": "", "tame": "", "to": "", "amount": "", "": "",
	} {
		if got, found := Closest(word, choices); got != want || found != (want != "") {
			t.Errorf("Closest(%q) = %q, %v; want %q", word, got, found, want)
		}
	}
}
