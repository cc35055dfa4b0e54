package fleet

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// version covers all that follows the hello: paths, questions, orders and notices.
const version = 1

const (
	maxGreeting = 4 << 10

	roleCaller = "caller"
	roleCallee = "callee"
)

var errWrongSecret = errors.New("the two gateways differ in fleet.secret")

type identity struct {
	Version int    `json:"version"`
	Address string `json:"address"`
	// Incarnation is new at each start.
	Incarnation string `json:"incarnation"`
}

// hello is what each side says first.
type hello struct {
	identity
	Nonce string `json:"nonce"`
}

// greeting is what the two proofs of a connection sign. Its nonces make them useless on any
// other connection, and under TLS so does its channel, even to one who stands in between.
type greeting struct {
	Caller, Callee hello
	Channel        []byte
}

func (g *greeting) bind(state *tls.ConnectionState) (err error) {
	if state != nil {
		g.Channel, err = state.ExportKeyingMaterial("EXPORTER-jmsgate-fleet", nil, sha256.Size)
	}
	return err
}

func (g *greeting) proof(secret, role string) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%q %x", role, g.Channel)
	for _, h := range []hello{g.Caller, g.Callee} {
		fmt.Fprintf(mac, " %d %q %q %q", h.Version, h.Address, h.Incarnation, h.Nonce)
	}
	return mac.Sum(nil)
}

func readGreeting(body io.Reader, into any) error {
	return json.NewDecoder(io.LimitReader(body, maxGreeting)).Decode(into)
}

// exchange is one step of the handshake, on the caller's side.
func (k *link) exchange(path string, say, hear any) (*tls.ConnectionState, error) {
	body, err := json.Marshal(say)
	if err != nil {
		return nil, err
	}
	response, err := k.post(k.ctx, path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return response.TLS, readGreeting(response.Body, hear)
}

func (k *link) greet(self identity) (*greeting, error) {
	g := &greeting{Caller: hello{self, rand.Text()}}
	state, err := k.exchange(pathHello, g.Caller, &g.Callee)
	if _, refused := errors.AsType[refusal](err); refused || errors.Is(err, errSilent) {
		return nil, err
	} else if err != nil {
		return nil, errNoGateway
	}
	return g, g.bind(state)
}

// authenticate has the caller prove itself first, so that a stranger who calls gets nothing to guess the secret by.
func (k *link) authenticate(self identity, secret string) error {
	g, err := k.greet(self)
	if err != nil {
		return err
	}
	if g.Callee.Address != k.address {
		return errors.New("this address leads to a gateway that advertises another; fleet.advertise must name one gateway, not a load balancer")
	}
	var proof []byte
	if _, err := k.exchange(pathProof, g.proof(secret, roleCaller), &proof); err != nil {
		return err
	}
	if !hmac.Equal(proof, g.proof(secret, roleCallee)) {
		return errWrongSecret
	}
	k.incarnation = g.Callee.Incarnation
	return nil
}

func (l *Links) serveHello(w http.ResponseWriter, r *http.Request) error {
	if l.member.Load() == nil {
		return errStarting
	}
	g := &greeting{Callee: hello{l.self, rand.Text()}}
	if err := errors.Join(readGreeting(r.Body, &g.Caller), g.bind(r.TLS)); err != nil {
		return err
	}
	if g.Caller.Version != version {
		return fmt.Errorf("the caller has link version %d and the callee %d; run one release on both", g.Caller.Version, version)
	}
	callerOf(r).greeting.Store(g)
	return json.NewEncoder(w).Encode(g.Callee)
}

func (l *Links) serveProof(w http.ResponseWriter, r *http.Request) error {
	c := callerOf(r)
	g := c.greeting.Swap(nil)
	var proof []byte
	if err := readGreeting(r.Body, &proof); err != nil {
		return err
	}
	if g == nil || !hmac.Equal(proof, g.proof(l.options.Secret, roleCaller)) {
		return errWrongSecret
	}
	c.proven.Store(&g.Caller.identity)
	return json.NewEncoder(w).Encode(g.proof(l.options.Secret, roleCallee))
}

// checkAdvertised calls this gateway's own address. Members that all advertise one load balancer
// would each take the others for itself, and never call. A balancer may pick this one, so it asks again.
func (l *Links) checkAdvertised() {
	for range 8 {
		if l.advertisesAnother() {
			l.options.Log.Error("fleet.advertise leads to another gateway; it must name this one alone, not a load balancer", "advertise", l.Self())
			return
		}
		select {
		case <-time.After(time.Second):
		case <-l.ctx.Done():
			return
		}
	}
}

func (l *Links) advertisesAnother() bool {
	k, err := l.dial(l.ctx, l.Self())
	if err != nil {
		return false
	}
	defer k.close()
	g, err := k.greet(l.self)
	return err == nil && g.Callee.Incarnation != l.self.Incarnation
}
