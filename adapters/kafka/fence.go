package kafka

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/adapters/kafka/internal/table"
)

func (p *presence) bury(ctx context.Context, gateway string) {
	ctx, cancel := context.WithTimeout(ctx, fatalSilence*beatInterval)
	defer cancel()
	p.Log.Warn("fencing a gateway that has fallen silent on Kafka", "gateway", gateway)
	if _, err := p.put(ctx, p.gatewaysTopic(), memberRows, gateway, nil); err == nil && p.fence(ctx, gateway) == nil {
		p.forget(ctx, gateway)
	}
}

// fence returns once a gateway's transactions have all ended, and it can begin no more.
func (p *presence) fence(ctx context.Context, gateway string) error {
	for i := range producerCount {
		request := kmsg.NewPtrInitProducerIDRequest()
		request.TransactionalID, request.TransactionTimeoutMillis = new(p.transactionalID(gateway, i)), 1000
		err := fetch.Retry(ctx, fetch.Passing, func() error {
			response, err := request.RequestWith(ctx, p.client)
			if err != nil {
				return err
			}
			return kerr.ErrorForCode(response.ErrorCode)
		})
		if err != nil {
			return fmt.Errorf("fencing %s: %w", *request.TransactionalID, err)
		}
	}
	return nil
}

// outlive waits for a gateway's next beat, or else until it is deposed and fenced.
func (p *presence) outlive(ctx context.Context, gateway string) (alive bool, err error) {
	var last, joined int64
	read := func(rows table.Rows) { last, joined = rows[beatRows][gateway].Offset, rows[memberRows][gateway].Offset }
	if err := p.table.Read(ctx, read); err != nil {
		return false, err
	}
	err = p.table.Await(ctx, max(last, joined)+1, func(rows table.Rows) bool {
		_, alive = rows[memberRows][gateway]
		return !alive || rows[beatRows][gateway].Offset > last
	})
	if err != nil || alive {
		return alive, err
	}
	return false, p.fence(ctx, gateway)
}
