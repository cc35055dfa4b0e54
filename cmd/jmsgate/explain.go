package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jmsgate/gateway/admin/api"
)

// mostSelectors bounds the requests for a queue whose every consumer has a selector of its own.
const mostSelectors = 20

func newExplainCommand() *cobra.Command {
	o := newOperator(&cobra.Command{
		Use:   "explain DEST",
		Short: "Say why waiting messages are not consumed",
		Long: "Test the first waiting messages against --selector, or else against the selectors of the\n" +
			"consumers. Show each term's result, the values that it saw, and any likely mistake.\n" +
			"Also say if the queue is paused, has no consumer, or only busy ones. Nothing is taken.",
		Example:    "  jmsgate explain /queue/orders\n  jmsgate explain /queue/orders --selector \"type = 'ORDER' AND amount > 100\"",
		SuggestFor: []string{"why", "describe"},
	}, func(o *operator, _ []string) error {
		if o.query.Selector == "" {
			return o.explainConsumers()
		}
		explanation, err := o.explain(o.query.Selector)
		if err != nil {
			return err
		}
		return o.printEither(explanation, describeExplanations(explanation))
	})
	o.takesBacklog()
	o.addText(&o.query.Selector, "selector", "test this JMS `SELECTOR` (default those of the consumers)")
	o.addText(&o.query.ID, "id", "test only the message with this `ID`")
	o.addLimit("test the first `N` messages (default 100)")
	return o.cmd
}

func (o *operator) explain(selector string) (api.Explanation, error) {
	q := o.query
	q.Selector = selector
	explanation, err := api.Call[api.Explanation](o.ctx(), o.client, api.Explain, q)
	if err == nil && q.ID != "" && explanation.Examined == 0 {
		err = o.unknownID()
	}
	return explanation, err
}

// diagnosis is a destination, with what each selector of its consumers makes of its messages.
type diagnosis struct {
	api.Detail
	Explanations []api.Explanation `json:"explanations"`
}

func (o *operator) explainConsumers() (err error) {
	d := diagnosis{Explanations: []api.Explanation{}}
	if o.query.Destination != "" {
		if d.Detail, err = api.Call[api.Detail](o.ctx(), o.client, api.GetDestination, api.Query{Destination: o.query.Destination}); err != nil {
			return err
		}
		o.warn(d.Warnings)
	}
	for _, selector := range o.selectorsOf(d.Detail) {
		explanation, err := o.explain(selector)
		if err != nil {
			return err
		}
		d.Explanations = append(d.Explanations, explanation)
	}
	return o.printEither(d, append(describeDetail(d.Detail), describeExplanations(d.Explanations...)...))
}

// selectorsOf gives only "", which asks for the notes, if no consumer has one. No message waits in a topic itself.
func (o *operator) selectorsOf(d api.Detail) (selectors []string) {
	if isTopic(d.Destination.Name) {
		return nil
	}
	for _, consumer := range d.Consumers {
		selectors = appendNew(selectors, consumer.Selector)
	}
	if len(selectors) == 0 {
		return []string{""}
	}
	if len(selectors) > mostSelectors {
		o.note("The consumers have %d selectors. These are the first %d; test another with --selector.", len(selectors), mostSelectors)
	}
	return selectors[:min(len(selectors), mostSelectors)]
}

func isTopic(name string) bool {
	return strings.HasPrefix(name, "/topic/") || strings.HasPrefix(name, "/temp-topic/")
}

// printEither prints v with --json, and else the paragraphs.
func (o *operator) printEither(v any, paragraphs []table) error {
	if o.json {
		return o.printJSON(v)
	}
	var all table
	for _, paragraph := range paragraphs {
		if len(all) > 0 && len(paragraph) > 0 {
			all.row()
		}
		all = append(all, paragraph...)
	}
	return all.print(o.cmd.OutOrStdout())
}

func sentence(format string, args ...any) []any { return []any{fmt.Sprintf(format, args...)} }

func describeDetail(d api.Detail) []table {
	at := d.Destination
	if at.Name == "" {
		return nil
	}
	summary := table{sentence("%s has %s (%d in flight%s), %d delayed, and %s.", at.Name, counted(at.Depth, "message"),
		at.InFlight, when(at.OldestAge > 0, ", the oldest "+span(at.OldestAge)+" old"), at.Delayed, counted(at.Consumers, "consumer"))}
	if at.DeadLettered > 0 {
		summary = append(summary, sentence("It has given up on %s; see `jmsgate browse %s`.", counted(at.DeadLettered, "message"), d.DeadLetter))
	}
	if isTopic(at.Name) {
		summary = append(summary, sentence("A topic keeps messages only in its subscriptions; see `jmsgate explain --subscription NAME`."))
	}
	return []table{summary, tableOf(subscriptionHeading, subscriptionRow, d.Subscriptions...), tableOf(consumerHeading, consumerRow, d.Consumers...)}
}

var consumerHeading = []any{"CONNECTION", "ADDRESS", "USER", "CLIENT-ID", "IN-FLIGHT", "PREFETCH", "SELECTOR"}

func consumerRow(c api.Consumer) []any {
	return []any{c.Connection, cell(c.Address), cell(c.User), cell(c.ClientID), c.InFlight, cell(c.Prefetch), cell(c.Selector)}
}
