//go:build linux

// Command serve runs a RabbitMQ until it is interrupted. Once that is ready, it
// prints the environment that makes tests use it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"jmsgate/integration/internal/rabbitnode"
)

func main() {
	stomp := flag.Bool("stomp", false, "also run the STOMP plugin")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	node, err := rabbitnode.Start(ctx, rabbitnode.Options{STOMP: *stomp})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("JMSGATE_RABBITMQ=%s\nJMSGATE_RABBITMQ_ADMIN=%s\n", node.URL, node.AdminURL)
	if *stomp {
		fmt.Printf("JMSGATE_RABBITMQ_STOMP=%s\n", node.STOMPAddress)
	}
	<-ctx.Done()
	if err := node.Stop(); err != nil {
		log.Fatal(err)
	}
}
