package bench

import (
	"cmp"
	"context"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// alarm sleeps on a timerfd. The runtime's own timers wake an idle process up to
// a millisecond late, which would bunch the messages of a fixed rate.
type alarm struct {
	file     *os.File
	raw      syscall.RawConn
	expiries [8]byte
}

// newAlarm returns an alarm that lasts, and sleeps, until the context ends.
func newAlarm(ctx context.Context) (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "timerfd")
	context.AfterFunc(ctx, func() { _ = file.Close() })
	raw, err := file.SyscallConn()
	return &alarm{file: file, raw: raw}, err
}

func (a *alarm) sleep(d time.Duration) error {
	var setErr error
	err := a.raw.Control(func(fd uintptr) {
		setErr = unix.TimerfdSettime(int(fd), 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil)
	})
	if err = cmp.Or(err, setErr); err == nil {
		_, err = a.file.Read(a.expiries[:])
	}
	return err
}
