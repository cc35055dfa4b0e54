//go:build linux

package rabbitnode

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// Reset empties the queues that keep chooses, and deletes the others. It waits for their consumers to leave.
func (v *VHost) Reset(keep func(queue string) bool) error {
	names, err := v.lastingQueues()
	if err != nil {
		return err
	}
	conn, err := amqp.Dial(v.URL)
	if err != nil {
		return err
	}
	defer conn.Close()
	ch, err := conn.Channel()
	for i := 0; i < len(names) && err == nil; i++ {
		if keep(names[i]) {
			err = purge(ch, names[i])
		} else {
			_, err = ch.QueueDelete(names[i], false, false, false)
		}
	}
	return err
}

// purge waits since it would spare leased messages.
func purge(ch *amqp.Channel, name string) error {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if q, err := ch.QueueDeclarePassive(name, false, false, false, false, nil); err != nil {
			return err
		} else if q.Consumers == 0 {
			_, err = ch.QueuePurge(name, false)
			return err
		}
	}
	return errors.New("a consumer stays on " + name)
}

func (v *VHost) lastingQueues() (names []string, err error) {
	answer, err := v.node.call(http.MethodGet, "/queues/"+v.Name+"?disable_stats=true", nil)
	if err != nil {
		return nil, err
	}
	var queues []struct {
		Name      string
		Exclusive bool
	}
	err = json.Unmarshal(answer, &queues)
	for _, q := range queues {
		if !q.Exclusive {
			names = append(names, q.Name)
		}
	}
	return names, err
}
