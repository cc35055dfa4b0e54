package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"jmsgate/gateway"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  atMostArgs(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "jmsgate", version())
			return err
		},
	}
}

func version() string {
	return fmt.Sprintf("%s (%s, %s/%s)", gateway.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
