//go:build unix

package embedded

import "golang.org/x/sys/unix"

func checkWritable(dir string) error { return unix.Access(dir, unix.R_OK|unix.W_OK|unix.X_OK) }

var errNoSpace error = unix.ENOSPC
