package client_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"jmsgate/gateway/stomp/client"
)

// These tests run on synctest's clock, so no real time passes.

var everySecond = client.Options{HeartBeat: time.Second}

func TestIdleClientBeatsWithinTheAgreedInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, s := connect(t, everySecond, v12+"heart-beat:0,6000\n")
		conn.Send("/queue/not-flushed", nil)
		for range 5 {
			start := time.Now()
			got, err := s.input.ReadByte()
			if gap := time.Since(start); err != nil || got != '\n' || gap <= time.Second || gap >= 6*time.Second {
				t.Fatalf("got %q, %v after %v", got, err, gap)
			}
		}
	})
}

func TestServerIsDeadOnlyOnceItsBeatsStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, s := connect(t, everySecond, v12+"heart-beat:1000,0\n")
		time.Sleep(time.Minute) // a caller that does not read learns nothing
		lastBeat := time.Now().Add(25 * time.Second)
		s.play(func() {
			for range 10 {
				time.Sleep(2500 * time.Millisecond)
				s.say("\n")
			}
		})
		_, err := conn.Read()
		if silence := time.Since(lastBeat); !errors.Is(err, client.ErrSilent) || silence < 3*time.Second || silence > 4*time.Second {
			t.Errorf("got %v after %v of silence", err, silence)
		}
	})
}
