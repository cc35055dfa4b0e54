package fleet

import (
	"context"
	"slices"

	"jmsgate/semantics"
)

// localBatches is how many batches may wait in each direction.
const localBatches = 16

// localStream is one end of a stream from this gateway to itself.
type localStream[Out, In any] struct {
	out        chan<- []Out
	in         <-chan []In
	here, away context.Context
	close      context.CancelFunc
}

func newLocalStream(ctx context.Context) (*localStream[semantics.Order, semantics.Notice], *localStream[semantics.Notice, semantics.Order]) {
	orders, notices := make(chan []semantics.Order, localBatches), make(chan []semantics.Notice, localBatches)
	proxy, closeProxy := context.WithCancel(ctx)
	host, closeHost := context.WithCancel(ctx)
	return &localStream[semantics.Order, semantics.Notice]{orders, notices, proxy, host, closeProxy},
		&localStream[semantics.Notice, semantics.Order]{notices, orders, host, proxy, closeHost}
}

func (s *localStream[Out, In]) Send(batch []Out) error {
	if s.here.Err() == nil {
		select {
		case s.out <- slices.Clone(batch):
			return nil
		case <-s.away.Done():
			return nil // Receive reports it, after the other side's last words
		case <-s.here.Done():
		}
	}
	return errStreamClosed
}

func (s *localStream[Out, In]) Receive() ([]In, error) {
	for s.here.Err() == nil {
		select {
		case batch := <-s.in:
			return batch, nil
		case <-s.here.Done():
		case <-s.away.Done():
			if len(s.in) == 0 {
				s.close()
			}
		}
	}
	return nil, errStreamClosed
}

func (s *localStream[Out, In]) Close() { s.close() }
