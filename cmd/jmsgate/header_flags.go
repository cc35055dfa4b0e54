package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jmsgate/gateway/stomp/client"
)

// ownHeaders are those that the commands must control to keep their promises.
var ownHeaders = []string{"destination", "receipt", "content-length", "transaction"}

// headerFlags are the values of -H.
type headerFlags []string

func (h *headerFlags) addTo(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArrayVarP((*[]string)(h), "header", "H", nil, usage)
}

// parse refuses the reserved names, besides ownHeaders.
func (h *headerFlags) parse(reserved ...string) ([]client.Header, error) {
	var headers []client.Header
	for _, text := range *h {
		name, value, ok := strings.Cut(text, ":")
		// STOMP keeps blanks, but whoever types "name: value", as for curl, does not mean one.
		name, value = strings.TrimSpace(name), strings.TrimPrefix(value, " ")
		switch {
		case !ok || name == "":
			return nil, fmt.Errorf("-H %q: expected name:value", text)
		case slices.Contains(ownHeaders, name) || slices.Contains(reserved, name):
			return nil, fmt.Errorf("-H %q: the command sets %s itself", text, name)
		case slices.ContainsFunc(headers, headerNamed(name)):
			return nil, fmt.Errorf("-H %q: %s is given twice", text, name)
		}
		headers = append(headers, client.Header{Name: name, Value: value})
	}
	return headers, nil
}

func headerNamed(name string) func(client.Header) bool {
	return func(h client.Header) bool { return h.Name == name }
}
