package main

import (
	"io"

	"github.com/spf13/cobra"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
)

func newProvisionCommand() *cobra.Command {
	var path string
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "provision",
		Short: "Create what the config needs in Kafka and RabbitMQ",
		Long: "Create the topics and queues that the config needs, also where it says create: false.\n" +
			"Run it with a login that may do so. What exists already is kept. With --print, list\n" +
			"them and the gateway's rights for an administrator, without reaching any broker.",
		Example: "  jmsgate provision --print\n  KAFKA_USER=admin KAFKA_PASSWORD=... jmsgate provision",
		Args:    atMostArgs(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			if printOnly {
				return printNeeds(cmd.OutOrStdout(), cfg)
			}
			if err := untilInterrupted(cmd.Context(), func() error { return gateway.Provision(cfg) }); err != nil {
				return err
			}
			var t table
			for _, backend := range cfg.Backends {
				t.add("backend", "%s: %s", describeBackend(backend), provisioned(backend))
			}
			return t.print(cmd.OutOrStdout())
		},
	}
	addConfigFlag(cmd, &path)
	cmd.Flags().BoolVar(&printOnly, "print", false, "only list what is needed")
	return cmd
}

func printNeeds(out io.Writer, cfg *config.Config) error {
	needs, err := gateway.DescribeNeeds(cfg)
	if err == nil {
		_, err = io.WriteString(out, needs)
	}
	return err
}

func provisioned(b config.Backend) string {
	if b.Type == config.Embedded {
		return "needs nothing"
	}
	return "provisioned"
}
