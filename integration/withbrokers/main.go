//go:build linux

// Command withbrokers runs a command with a Kafka and a RabbitMQ on loopback, and
// names them in its environment. It starts, and afterwards stops, only those
// that the environment does not name already.
//
//	go run ./integration/withbrokers go test -tags integration ./adapters/kafka
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"jmsgate/integration/internal/kafkanode"
	"jmsgate/integration/internal/rabbitnode"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withbrokers:", err)
		os.Exit(1)
	}
}

func run(command []string) (err error) {
	if len(command) == 0 {
		return errors.New("name a command to run")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	var starting sync.WaitGroup
	var kafka *kafkanode.Node
	var rabbit *rabbitnode.Node
	var kafkaErr, rabbitErr error
	starting.Go(func() { kafka, kafkaErr = kafkanode.Find(ctx, kafkanode.Options{}) })
	starting.Go(func() { rabbit, rabbitErr = rabbitnode.Find(ctx, rabbitnode.Options{}) })
	starting.Wait()
	if kafkaErr == nil {
		defer func() { err = errors.Join(err, kafka.Stop()) }()
	}
	if rabbitErr == nil {
		defer func() { err = errors.Join(err, rabbit.Stop()) }()
	}
	if err := errors.Join(kafkaErr, rabbitErr); err != nil {
		return err
	}
	return execute(ctx, command, "JMSGATE_KAFKA="+kafka.Address, "JMSGATE_RABBITMQ="+rabbit.URL, "JMSGATE_RABBITMQ_ADMIN="+rabbit.AdminURL)
}

// execute ends the command's whole process group when ctx ends, so that no test outlives its brokers.
func execute(ctx context.Context, command []string, env ...string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), env...), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", command[0], err)
	}
	return nil
}
