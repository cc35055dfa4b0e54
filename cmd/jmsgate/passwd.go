package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"jmsgate/gateway/auth"
)

// maxPasswordInput is far more than can be hashed. It keeps a wrong pipe from filling memory.
const maxPasswordInput = 4 << 10

func newPasswdCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "passwd",
		Short: "Hash a password for the config's users",
		Long: "Ask for a password, or read it from standard input, and print its bcrypt hash\n" +
			"for the key password_hash. No file is changed.",
		Example: "  jmsgate passwd\n  jmsgate passwd < password.txt",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 { // not quoted, since it is probably the password
				return usageError(cmd, errors.New("passwd takes no argument, which others on this machine could see"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			password, err := readNewPassword(cmd)
			if err != nil {
				return err
			}
			hash, err := auth.Hash(password)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), hash)
			return err
		},
	}
}

func readNewPassword(cmd *cobra.Command) (string, error) {
	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		content, err := readText(cmd.Context(), func() ([]byte, error) {
			return io.ReadAll(io.LimitReader(os.Stdin, maxPasswordInput))
		})
		return strings.TrimRight(content, "\r\n"), err
	}
	password, err := prompt(cmd, terminal, "Password: ")
	if err != nil {
		return "", err
	}
	again, err := prompt(cmd, terminal, "Again: ")
	if err == nil && again != password {
		err = errors.New("the two passwords differ")
	}
	return password, err
}

func prompt(cmd *cobra.Command, terminal int, question string) (string, error) {
	state, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	cmd.PrintErr(question)
	answer, err := readText(cmd.Context(), func() ([]byte, error) { return term.ReadPassword(terminal) })
	cmd.PrintErrln()
	// After Ctrl-C the read is still under way, with the echo off.
	return answer, errors.Join(err, term.Restore(terminal, state))
}

func readText(ctx context.Context, read func() ([]byte, error)) (string, error) {
	var content []byte
	err := untilInterrupted(ctx, func() (err error) {
		content, err = read()
		return err
	})
	if err != nil {
		return "", err
	}
	return string(content), nil
}
