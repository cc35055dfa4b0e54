package activemq

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"jmsgate/gateway/config"
)

const sample = `<beans><broker>
<destinations><queue physicalName="größe"/></destinations>
<policyEntry queue="a.*"/><redeliveryPolicy topic="b.>" maximumRedeliveries="-1"/>
<transportConnector uri="stomp://localhost:61613"/>
</broker></beans>`

func importText(t *testing.T, content string) ([]byte, error) {
	path := filepath.Join(t.TempDir(), "activemq.xml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	out, _, err := Import(path)
	return out, err
}

func TestAFileAsPeopleSaveItGivesTheSameConfig(t *testing.T) {
	want, err := importText(t, sample)
	if _, parseErr := config.Parse("bridge.yaml", want); err != nil || parseErr != nil || !bytes.Contains(want, []byte("/queue/größe")) {
		t.Fatalf("%v, %v:\n%s", err, parseErr, want)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + sample)
	for name, saved := range map[string]string{
		"CRLF":    strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":     "\ufeff" + sample,
		"UTF-16":  wide,
		"Latin-1": `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.Replace(sample, "öß", "\xf6\xdf", 1),
	} {
		if got, err := importText(t, saved); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: %v:\n%s", name, err, got)
		}
	}
}

func FuzzTextOfTheFileStaysOutOfTheConfigsShape(f *testing.F) {
	f.Add(sample)
	f.Add(`<broker><queue physicalName="a&#10;users: x"/><virtualTopic name="a&#10;auto_create: false"/></broker>`)
	f.Fuzz(func(t *testing.T, content string) {
		out, err := importText(t, content)
		if _, notes, _ := bytes.Cut(out, []byte("\n# Not carried over")); err == nil && bytes.Count(notes, []byte("\n")) != bytes.Count(notes, []byte("\n# - "))+1 {
			t.Errorf("a note has left its comment:\n%s", out)
		}
	})
}

func TestRightsAreCarriedOver(t *testing.T) {
	const authorization = `<authorizationPlugin><map><authorizationMap><authorizationEntries>
<authorizationEntry queue="orders.>,audit" read="billing" write="shops, billing" admin="shops"/>
<authorizationEntry topic="prices.*" read="*"/>
<authorizationEntry topic="ActiveMQ.Advisory.>" read="shops" write="shops"/>
</authorizationEntries></authorizationMap></map></authorizationPlugin>`
	for _, authentication := range []string{
		`<jaasAuthenticationPlugin configuration="activemq"/>`,
		`<simpleAuthenticationPlugin><users><authenticationUser username="shop" password="p" groups="guests,shops"/>
<authenticationUser username="bill" password="p" groups="billing"/><authenticationUser username="guest" password="p"/></users></simpleAuthenticationPlugin>`,
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{
			"activemq.xml":      "<broker><plugins>" + authentication + authorization + "</plugins></broker>",
			"login.config":      "PropertiesLoginModule",
			"users.properties":  "shop=p\nbill=p\nguest=p",
			"groups.properties": "guests=guest,shop\nshops=shop\nbilling=bill",
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		out, _, err := Import(filepath.Join(dir, "activemq.xml"))
		cfg, parseErr := config.Parse("bridge.yaml", out)
		if err != nil || parseErr != nil {
			t.Fatalf("%v, %v:\n%s", err, parseErr, out)
		}
		const want = "map[bill:{[/queue/orders.> /queue/audit] [/queue/orders.> /queue/audit /topic/prices.*] [] false} " +
			"guest:{[] [/topic/prices.*] [] false} shop:{[/queue/orders.> /queue/audit] [/topic/prices.*] [] false}]"
		if got := fmt.Sprint(cfg.BrokerUsers()); got != want || !bytes.Contains(out, []byte("send: []")) {
			t.Errorf("got %s from\n%s", got, out)
		}
	}
}
