package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/admin/api"
)

const (
	// A table shows so many messages unless told otherwise, and so many bytes of each body.
	tableMessages = 100
	tableBody     = 60
	largestPage   = 1000
)

func newBrowseCommand() *cobra.Command {
	o := newViewer(&cobra.Command{
		Use:   "browse DEST",
		Short: "Look at waiting messages without taking them",
		Example: "  jmsgate browse /queue/orders --selector \"region = 'EU'\"\n" +
			"  jmsgate browse /queue/DLQ.orders --limit 1 --full\n" +
			"  jmsgate browse --subscription billing --json",
		SuggestFor: []string{"peek", "messages", "show"},
	}, api.Browse, []any{"AGE", "STATE", "PRIORITY", "DELIVERIES"}, func(m api.Message) []any {
		return []any{age(m.Timestamp), cell(m.State), priorityOf(m), m.Deliveries}
	})
	o.takesBacklog()
	return o.cmd
}

func newDelayedCommand() *cobra.Command {
	o := newViewer(&cobra.Command{
		Use:        "delayed [PATTERN]",
		Short:      "List the messages that are not yet due",
		Example:    "  jmsgate delayed /queue/reminders\n  jmsgate delayed cancel /queue/reminders --selector \"customer = 42\"",
		SuggestFor: []string{"scheduled"},
	}, api.ListDelayed, []any{"DESTINATION", "DUE", "STATE"}, func(m api.Message) []any {
		return []any{m.Destination, moment(m.DeliveryTime), cell(m.State)}
	})
	o.takesPattern()
	return o.cmd
}

// newViewer makes cmd print the messages of a route, with some columns of its own.
func newViewer(cmd *cobra.Command, route api.Route, heading []any, row func(api.Message) []any) *operator {
	var full bool
	o := newOperator(cmd, func(o *operator, _ []string) error {
		if o.json {
			return o.printMessagesAsJSON(route)
		}
		o.query.Limit = cmp.Or(o.query.Limit, tableMessages)
		if full || o.query.ID != "" {
			return o.eachMessage(route, o.printWholeMessage)
		}
		o.query.MaxBody = tableBody
		var messages []api.Message
		err := o.eachMessage(route, func(m api.Message) error {
			messages = append(messages, m)
			return nil
		})
		if err != nil {
			return err
		}
		return tableOf(slices.Concat([]any{"ID"}, heading, []any{"PROPERTIES", "BODY"}), func(m api.Message) []any {
			return slices.Concat([]any{string(m.ID)}, row(m), []any{cell(propertiesInBrief(m)), cell(bodyInBrief(m))})
		}, messages...).print(cmd.OutOrStdout())
	})
	o.addFilters()
	o.addLimit(fmt.Sprintf("print at most `N` messages (default %d, and all with --json)", tableMessages))
	cmd.Flags().BoolVar(&full, "full", false, "print each message whole, in place of a table")
	return o
}

func (o *operator) eachMessage(route api.Route, visit func(api.Message) error) error {
	progress := screen.NewProgress(o.cmd.ErrOrStderr())
	defer progress.Clear()
	for q, seen := o.query, 0; ; {
		q.Limit = min(largestPage, cmp.Or(o.query.Limit, seen+largestPage)-seen)
		page, err := api.Call[api.Messages](o.ctx(), o.client, route, q)
		if err != nil {
			return err
		}
		progress.Clear()
		for _, m := range page.Messages {
			if err := visit(m); err != nil {
				return err
			}
		}
		switch seen, q.After = seen+len(page.Messages), page.Next; {
		case page.Next == "" && seen == 0:
			if err = o.whyNone(); err == nil && !o.json {
				o.note("0 messages")
			}
			return err
		case page.Next == "":
			return nil
		case o.query.Limit > 0 && seen >= o.query.Limit:
			if !o.cmd.Flags().Changed("limit") {
				o.note("These are the first %d; see more with --limit or --json.", seen)
			}
			return nil
		}
		progress.Show("found %s so far", counted(seen, "message"))
	}
}

// printMessagesAsJSON writes an array as its messages come, one on each line.
func (o *operator) printMessagesAsJSON(route api.Route) error {
	const opening = "[\n"
	before, out := opening, o.cmd.OutOrStdout()
	err := o.eachMessage(route, func(m api.Message) error {
		line, err := screen.JSON(m)
		if err == nil {
			_, err = fmt.Fprintf(out, "%s%s", before, bytes.TrimSpace(line))
		}
		before = ",\n"
		return err
	})
	if err == nil {
		_, err = fmt.Fprintln(out, cmp.Or(when(before == opening, "[]"), "\n]"))
	}
	return err
}

func propertiesInBrief(m api.Message) string {
	pairs := appendNew(nil, optional("type=%s", string(m.Type)))
	for _, p := range m.Properties {
		pairs = append(pairs, fmt.Sprintf("%s=%s", p.Name, p.Value))
	}
	return shortened(strings.Join(pairs, " "), 100)
}

func shortened(text string, most int) string {
	cut := fmt.Sprintf("%.*s", most, text)
	return cut + when(cut != text, "...")
}
