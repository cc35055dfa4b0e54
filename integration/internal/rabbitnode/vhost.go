//go:build linux

package rabbitnode

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

// VHost is a virtual host of one test.
type VHost struct {
	Name string
	// URL has every right there.
	URL  string
	node *Node
	t    testing.TB
}

// VHost makes an empty virtual host, which is deleted when the test ends.
func (n *Node) VHost(t testing.TB) *VHost {
	t.Helper()
	v := &VHost{Name: "test-" + rand.Text(), node: n, t: t}
	address := n.address()
	address.Path = "/" + v.Name
	v.URL = address.String()
	v.create("/vhosts/"+v.Name, struct{}{})
	v.permit(address.User.Username(), ".*", ".*", ".*")
	return v
}

// User makes a user with only these rights, and returns its url.
func (v *VHost) User(configure, write, read string) string {
	v.t.Helper()
	name, password := "test-"+rand.Text(), rand.Text()
	v.create("/users/"+name, map[string]string{"password": password, "tags": ""})
	v.permit(name, configure, write, read)
	address := v.node.address()
	address.User, address.Path = url.UserPassword(name, password), "/"+v.Name
	return address.String()
}

// UserFor makes a user with exactly the rights that rabbitmq.Describe lists.
func (v *VHost) UserFor(description string) string {
	v.t.Helper()
	rights := map[string]string{}
	for line := range strings.Lines(description) {
		right, pattern, _ := strings.Cut(strings.TrimSpace(line), " ")
		rights[right] = pattern
	}
	return v.User(rights["configure"], rights["write"], rights["read"])
}

// Policy applies a definition to every queue of the virtual host.
func (v *VHost) Policy(definition map[string]any) {
	v.t.Helper()
	v.put("/policies/"+v.Name+"/all", map[string]any{"pattern": ".*", "apply-to": "queues", "definition": definition})
}

// Shovel starts a dynamic shovel, on a node that has the plugin.
func (v *VHost) Shovel(definition map[string]any) {
	v.t.Helper()
	v.create("/parameters/shovel/"+v.Name+"/shovel", map[string]any{"value": definition})
}

func (v *VHost) permit(user, configure, write, read string) {
	v.t.Helper()
	v.put("/permissions/"+v.Name+"/"+url.PathEscape(user), map[string]string{"configure": configure, "write": write, "read": read})
}

func (v *VHost) create(path string, body any) {
	v.t.Helper()
	v.put(path, body)
	v.t.Cleanup(func() {
		if err := v.node.admin("DELETE", path, nil); err != nil {
			v.t.Log(err)
		}
	})
}

func (v *VHost) put(path string, body any) {
	v.t.Helper()
	if err := v.node.admin("PUT", path, body); err != nil {
		v.t.Fatal(err)
	}
}

func (n *Node) address() *url.URL {
	address, _ := url.Parse(n.URL) // Find has checked it
	return address
}

func (n *Node) admin(method, path string, body any) error {
	_, err := n.call(method, path, body)
	return err
}

func (n *Node) call(method, path string, body any) (answer []byte, err error) {
	var encoded []byte
	if body != nil {
		if encoded, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequest(method, n.AdminURL+"/api"+path, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	user := n.address().User
	password, _ := user.Password()
	request.SetBasicAuth(user.Username(), password)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(response.Body); response.StatusCode >= 300 {
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return answer, err
}
