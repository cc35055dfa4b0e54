package admin

import (
	"fmt"
	"net/http"
	"slices"

	"jmsgate/gateway/admin/api"
)

// Fleet leads to the other gateways. Each serves ForMembers there.
type Fleet interface {
	Self() string
	// Known lists the other members, and InReach those of them that answer.
	Known() []string
	InReach() []string
	// RoundTripper takes a member as the host of a URL.
	http.RoundTripper
}

// self is empty without a fleet.
func (s *Server) self() string {
	if s.Fleet == nil {
		return ""
	}
	return s.Fleet.Self()
}

// inReach warns of the members that it leaves out.
func (c *call) inReach() (members []string) {
	for _, m := range c.members()[1:] {
		if m.Reachable {
			members = append(members, m.Name)
		} else {
			c.warn(fmt.Sprintf("the gateway at %s is out of reach", m.Name))
		}
	}
	return members
}

// members begins with this gateway.
func (s *Server) members() []api.Member {
	members := []api.Member{{Name: s.self(), Self: true, Reachable: true}}
	if s.Fleet != nil {
		inReach := s.Fleet.InReach()
		for _, name := range s.Fleet.Known() {
			members = append(members, api.Member{Name: name, Reachable: slices.Contains(inReach, name)})
		}
	}
	return members
}

func (c *call) warn(text string) {
	if !slices.Contains(c.warnings, text) {
		c.warnings = append(c.warnings, text)
	}
}
