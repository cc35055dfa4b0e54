package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/admin/api"
)

// A shell waits while names are fetched, and may show them all.
const (
	completionTimeout = 2 * time.Second
	mostCompletions   = 1000
)

type nameSource func(context.Context, *api.Client, api.Query) []string

var (
	destinationNames  = namesFrom(api.ListDestinations, func(d api.Destination) string { return d.Name })
	subscriptionNames = namesFrom(api.ListSubscriptions, func(s api.Subscription) string { return s.Name })
	connectionIDs     = namesFrom(api.ListConnections, func(c api.Connection) string { return c.ID })
)

func namesFrom[T any](route api.Route, nameOf func(T) string) nameSource {
	return func(ctx context.Context, client *api.Client, q api.Query) (names []string) {
		page, _ := api.Call[api.Page[T]](ctx, client, route, q) // a shell has no place for an error
		for _, item := range page.Items {
			names = append(names, nameOf(item))
		}
		return names
	}
}

// completion asks the gateway that the flags so far name.
func (f *clientFlags) completion(source nameSource) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		admin := *f
		if !cmd.Flags().Changed("url") {
			admin.url = defaultAdminURL
		}
		client, err := admin.adminClient()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		return slices.DeleteFunc(source(ctx, client, api.Query{Search: typed, Limit: mostCompletions}), func(name string) bool {
			return !strings.HasPrefix(name, typed) || !isPlainWord(name)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// isPlainWord keeps a name that a client chose from being run or expanded by a completion script.
func isPlainWord(name string) bool {
	return screen.Line(name) == name && !strings.ContainsAny(name, "$`\\\"'();&|<>!{}")
}

// firstArgument completes nothing after it.
func firstArgument(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

func (o *operator) completeArgument(source nameSource) {
	o.cmd.ValidArgsFunction = firstArgument(o.completion(source))
}
