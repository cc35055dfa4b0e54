package stomp

type temporary struct{}
