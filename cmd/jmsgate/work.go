package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"jmsgate/cmd/jmsgate/internal/screen"
	"jmsgate/gateway/admin/api"
)

// job is long work on many messages, with the words for it.
type job struct {
	route             api.Route
	verb, past, where string // such as "remove", "removed" and "from"
	// mustFinish makes a skipped message a failure.
	mustFinish bool
	// ifCutShort is said when it ends midway.
	ifCutShort string
}

var (
	purging    = job{route: api.Purge, verb: "remove", past: "removed", where: "from"}
	redriving  = job{route: api.Redrive, verb: "move", past: "moved", where: "out of", mustFinish: true}
	cancelling = job{route: api.CancelDelayed, verb: "cancel", past: "cancelled", where: "for"}
	restoring  = job{
		route: api.Restore, verb: "restore", past: "restored", where: "from", mustFinish: true,
		ifCutShort: "more may be stored, so see `jmsgate ls`: to run this again would double what is there",
	}
)

// outcome is what a job did or, in a dry run, would do.
type outcome struct {
	Total        int64            `json:"total"`
	Skipped      int64            `json:"skipped"`
	SkipReason   string           `json:"skip_reason,omitempty"`
	DryRun       bool             `json:"dry_run"`
	Destinations map[string]int64 `json:"destinations"`
}

func newPurgeCommand() *cobra.Command {
	o := newJobCommand(&cobra.Command{
		Use:        "purge DEST",
		Short:      "Remove waiting messages",
		Long:       "Remove the waiting messages of a queue, or of all that match a pattern. Those that consumers hold\nstay, and so do delayed ones; see `jmsgate delayed cancel`.",
		Example:    "  jmsgate purge /queue/orders --selector \"region = 'test'\"\n  jmsgate purge '/queue/test.>' --yes",
		SuggestFor: []string{"empty", "clear", "drain"},
	}, purging)
	o.cmd.PostRun = func(*cobra.Command, []string) { o.noteDelayed() }
	o.takesBacklog()
	o.addLimit("remove at most `N` messages")
	return o.cmd
}

func newRedriveCommand() *cobra.Command {
	o := newJobCommand(&cobra.Command{
		Use:   "redrive DEST",
		Short: "Move dead letters back",
		Long: "Move the messages of a dead-letter queue, or of all that match a pattern, back to the queue\n" +
			"or subscription where each failed. There its deliveries are counted from the start.",
		Example:    "  jmsgate redrive /queue/DLQ.orders\n  jmsgate redrive /queue/DLQ.orders --limit 1 --to /queue/orders.debug --yes",
		SuggestFor: []string{"retry", "replay", "requeue", "move"},
	}, redriving)
	o.takesDestination()
	o.addLimit("move at most `N` messages")
	o.addText(&o.query.To, "to", "move them to this `QUEUE`, wherever they came from")
	_ = o.cmd.RegisterFlagCompletionFunc("to", o.completion(destinationNames)) // the flag exists
	return o.cmd
}

func newCancelCommand() *cobra.Command {
	o := newJobCommand(&cobra.Command{
		Use:     "cancel [PATTERN]",
		Short:   "Cancel messages that are not yet due",
		Example: "  jmsgate delayed cancel /queue/reminders --selector \"customer = 42\"",
	}, cancelling)
	o.takesPattern()
	return o.cmd
}

func newJobCommand(cmd *cobra.Command, j job) *operator {
	o := newOperator(cmd, func(o *operator, _ []string) error { return o.askAndRun(j) })
	o.addFilters()
	o.addYes()
	o.addDryRun()
	return o
}

func (o *operator) addDryRun() {
	o.cmd.Flags().BoolVar(&o.query.DryRun, "dry-run", false, "count the messages, and change nothing")
}

func (o *operator) askAndRun(j job) error {
	place := o.backlog() + optional(" to %s", o.query.To)
	if o.query.DryRun {
		return o.runAndReport(j, nil, place)
	}
	plan, err := o.work(j, true, nil)
	if err != nil {
		return err
	}
	if plan.Total == 0 {
		plan.DryRun = false
		return o.report(j, plan, place)
	}
	if err := plan.breakdown().print(o.cmd.ErrOrStderr()); err != nil {
		return err
	}
	if err := o.confirm("This will %s %s %s %s.", j.verb, counted(plan.Total, "message"), j.where, place); err != nil {
		return err
	}
	if !o.yes && slices.Contains(j.route.Parameters, "limit") {
		o.query.Limit = int(plan.Total) // more may have come while the question stood
	}
	return o.runAndReport(j, nil, place)
}

func (o *operator) runAndReport(j job, body io.Reader, place string) error {
	done, err := o.work(j, o.query.DryRun, body)
	if err != nil {
		return err
	}
	return o.report(j, done, place)
}

func (o *operator) work(j job, dryRun bool, body io.Reader) (outcome, error) {
	progress := screen.NewProgress(o.cmd.ErrOrStderr())
	defer progress.Clear()
	q, did := o.query, j.past
	if q.DryRun = dryRun; dryRun {
		did = "counted"
	}
	done := outcome{DryRun: dryRun, Destinations: map[string]int64{}}
	last, err := o.client.Work(o.ctx(), j.route, q, body, func(p api.Progress) {
		if p.Finished && p.Count > 0 && p.Destination != "" {
			done.Destinations[p.Destination] += p.Count
		}
		progress.Show("%s %s so far%s", did, counted(p.Total, "message"), when(p.Expected > 0, fmt.Sprintf(" (at %d of %d)", p.Scanned, p.Expected)))
	})
	done.Total, done.Skipped, done.SkipReason = last.Total, last.Skipped, last.SkipReason
	switch interruption := context.Cause(o.ctx()); {
	case err == nil && done.Total+done.Skipped == 0:
		err = o.whyNone()
	case err != nil && !dryRun && (last.Total > 0 || interruption != nil || errors.Is(err, api.ErrCutOff)):
		err = fmt.Errorf("%s at least %s, then: %w%s", did, counted(last.Total, "message"), cmp.Or(interruption, err), optional("\n%s", j.ifCutShort))
	}
	return done, err
}

func (o *operator) report(j job, done outcome, place string) error {
	err := o.printOutcome(j, done, place)
	if err == nil && j.mustFinish && done.Skipped > 0 && !done.DryRun {
		err = fmt.Errorf("could not %s %s", j.verb, counted(done.Skipped, "message"))
	}
	return err
}

func (o *operator) printOutcome(j job, done outcome, place string) error {
	if o.json {
		return o.printJSON(done)
	}
	if err := done.breakdown().print(o.cmd.OutOrStdout()); err != nil {
		return err
	}
	did := j.past
	if done.DryRun {
		did = "would " + j.verb
	}
	skipped := optional(", and skipped %d", done.Skipped) + optional(" (%s)", done.SkipReason)
	return o.say("%s %s %s %s%s", did, counted(done.Total, "message"), j.where, place, skipped)
}

// breakdown is empty unless there are several destinations.
func (done outcome) breakdown() (t table) {
	if len(done.Destinations) < 2 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(done.Destinations)) {
		t.row(name, done.Destinations[name])
	}
	return t
}
