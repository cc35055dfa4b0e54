//go:build linux

// Serve runs a Kafka node until it is signalled, and prints its address when it is ready.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"jmsgate/integration/internal/kafkanode"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	node, err := kafkanode.Start(ctx, kafkanode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("JMSGATE_KAFKA=%s\n", node.Address)
	<-ctx.Done()
	if err := node.Stop(); err != nil {
		log.Fatal(err)
	}
}
