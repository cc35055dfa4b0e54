package gateway

import (
	"jmsgate/gateway/config"
	"jmsgate/gateway/fleet"
)

// linkFleet comes before the broker, which needs the links to start.
func (g *Gateway) linkFleet(cfg *config.Fleet) error {
	if cfg == nil {
		return nil
	}
	socket, err := listenTCP(cfg.Listen, "the fleet's address "+cfg.Listen.String())
	if err == nil {
		g.links = fleet.New(socket, fleet.Options{Advertise: cfg.Advertise, Secret: string(cfg.Secret), TLS: cfg.TLS, Log: g.log})
	}
	return err
}

func (g *Gateway) unlinkFleet() {
	if g.links != nil {
		g.links.Close()
	}
}
