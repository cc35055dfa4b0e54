//go:build linux

package peer

import (
	"context"
	"os"
	"slices"
)

// Jmsgate is the built binary on one backend, given as in a config. A setting is an argument of serve.
func Jmsgate(binary, backend string) Broker {
	return Broker{Name: "jmsgate", Launch: func(_ context.Context, n *Node) error {
		if err := os.WriteFile(n.Path("bridge.yaml"), []byte("backends: {bench: "+backend+"}\n"), 0o600); err != nil {
			return err
		}
		args := append([]string{"serve"}, n.Settings...)
		for _, scheme := range n.Schemes {
			args = append(args, "--listen", n.URL(scheme))
		}
		if slices.Contains(n.Schemes, TLS) {
			args = append(args, "--cert", n.CertFile, "--key", n.KeyFile)
		}
		return n.SpawnServer(nil, binary, args...)
	}}
}
