package activemq

import (
	"slices"
	"strings"

	"jmsgate/semantics"
)

const (
	everyGroup     = "*"
	advisoryPrefix = "ActiveMQ.Advisory"
)

// patterns are written even when there are none, since a user with no rights stated has them all.
type patterns []string

func (p patterns) IsZero() bool { return p == nil }

func listed(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// readRights follows readUsers. In Classic too, a user has what any entry gives to any of its groups.
func (im *importer) readRights() {
	for _, plugin := range im.broker.find("authorizationPlugin") {
		entries := plugin.find("authorizationEntry")
		if len(entries) == 0 || len(im.Users) == 0 {
			plugin.whole, im.guarded = true, true
			im.note(plugin, "rights that have no authorizationEntry, or no users, here: every user may use every destination")
			continue
		}
		im.note(plugin, "admin, which lets a client create a destination; here it lets a user purge and delete, and no one is given it")
		for i := range im.Users {
			im.Users[i].Send, im.Users[i].Receive = patterns{}, patterns{}
		}
		for _, e := range entries {
			im.grant(e)
		}
	}
}

func (im *importer) grant(e *element) {
	writers, readers := listed(im.text(e, "write")), listed(im.text(e, "read"))
	e.take("admin")
	for _, d := range slices.Concat(im.destinations(e, "queue", semantics.Queue), im.destinations(e, "topic", semantics.Topic)) {
		if strings.HasPrefix(d.Name, advisoryPrefix) {
			continue
		}
		if d.Kind == semantics.Queue && strings.HasPrefix(d.Name, "Consumer.") && len(readers) > 0 {
			im.note(e, "to read %s, a user here needs receive on its virtual topic too", d)
		}
		for i := range im.Users {
			u := &im.Users[i]
			if u.isIn(writers) {
				u.Send = append(u.Send, d.String())
			}
			if u.isIn(readers) {
				u.Receive = append(u.Receive, d.String())
			}
		}
	}
}

func (u *user) isIn(groups []string) bool {
	return slices.ContainsFunc(groups, func(group string) bool { return group == everyGroup || slices.Contains(u.groups, group) })
}
