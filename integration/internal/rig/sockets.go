package rig

import (
	"net"
	"testing"

	"jmsgate/gateway"
)

// Run runs a case on each backend, through real sockets and beside other cases.
// config is bridge.yaml in block style, without listeners and backends.
func Run(t *testing.T, config string, test func(*testing.T, *Gateway)) {
	t.Parallel()
	for _, backend := range Backends() {
		t.Run(backend.Name, func(t *testing.T) {
			g := newGateway(t, config)
			g.Backend = backend
			section := backend.section(t, g.word)
			g.begin(func(yaml string) (instance, error) { return listen(yaml + section) })
			test(t, g)
		})
	}
}

type listening struct{ gateway *gateway.Gateway }

func listen(yaml string) (instance, error) {
	cfg, err := parseConfig(yaml)
	if err != nil {
		return nil, err
	}
	started, err := gateway.Start(cfg, nil)
	return listening{started}, err
}

func (l listening) dial() (net.Conn, error) {
	return net.Dial("tcp", l.gateway.Listeners()[0].Address.String())
}

func (l listening) stop() error { return l.gateway.Close() }
