package gateway_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"jmsgate/gateway"
	"jmsgate/gateway/config"
	"jmsgate/gateway/stomp/client"
)

// A test can run a gateway of its own, on a free port and in a temporary folder.
func ExampleStart() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "jmsgate")
	must(err)
	defer os.RemoveAll(dir)

	cfg := config.Default()
	cfg.SetDataDir(dir)
	must(cfg.SetListeners("stomp://127.0.0.1:0"))
	g, err := gateway.Start(cfg, nil)
	must(err)
	defer g.Close()

	conn, err := client.Dial(context.Background(), g.Listeners()[0].String(), client.Options{})
	must(err)
	defer conn.Close()
	conn.Send("/queue/greetings", []byte("hello"))
	conn.Subscribe("1", "/queue/greetings")
	must(conn.Flush())
	message, err := conn.Read()
	must(err)
	fmt.Println(string(message.Body))
	// Output: hello
}
