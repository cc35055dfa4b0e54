package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jmsgate/gateway/activemq"
)

func newImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import activemq.xml",
		Short: "Print a bridge.yaml for the config of an ActiveMQ Classic",
		Long: "Print a bridge.yaml with the listeners, destinations, users, redelivery and dead-letter policy\n" +
			"of an ActiveMQ Classic. Comments at its end list all that is not carried over.",
		Example: "  jmsgate import /opt/activemq/conf/activemq.xml > bridge.yaml",
		Args:    atMostArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("name the activemq.xml to import"))
			}
			config, omissions, err := activemq.Import(args[0])
			if err != nil {
				return err
			}
			if _, err := cmd.OutOrStdout().Write(config); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.ErrOrStderr(), "jmsgate: the comments at the end list what is not carried over, or not exactly (%d in all)\n", omissions)
			return err
		},
	}
}
