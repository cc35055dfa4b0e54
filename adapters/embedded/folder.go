package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Check says whether Open could use a folder. It creates and changes nothing, and
// a store that a running gateway holds is fine.
func Check(dir string) error {
	if err := checkFolder(dir); err != nil {
		return folderError(dir, err)
	}
	return nil
}

// Exists reports whether a folder holds a store.
func Exists(dir string) bool {
	found, _ := checkFormat(vfs.Default, dir)
	return found
}

func checkFolder(dir string) error {
	existing := filepath.Clean(dir)
	info, err := os.Stat(existing)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
		info, err = os.Stat(existing)
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder", existing)
	}
	if err := checkWritable(existing); err != nil {
		return fmt.Errorf("cannot write in %s: %w", existing, err)
	}
	if existing == filepath.Clean(dir) {
		_, err = checkFormat(vfs.Default, existing)
	}
	return err
}

func folderError(dir string, err error) error { return fmt.Errorf("data folder %s: %w", dir, err) }

func lockFolder(disk vfs.FS, dir string) (*pebble.Lock, error) {
	if err := makeFolder(disk, dir); err != nil {
		return nil, err
	}
	lock, err := pebble.LockDirectory(dir, disk)
	// Failing to create the lock's file gives a PathError; failing to lock it does not.
	if _, noFile := errors.AsType[*fs.PathError](err); err != nil && !noFile {
		return nil, fmt.Errorf("another jmsgate is using it; stop that one, or choose another folder (%w)", err)
	}
	return lock, err
}

// makeFolder syncs the parent of each folder that it makes, or a power cut could
// take the whole store with it.
func makeFolder(disk vfs.FS, dir string) error {
	info, err := disk.Stat(dir)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	parent := disk.PathDir(dir)
	if !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeFolder(disk, parent); err != nil {
		return err
	}
	if err := disk.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return syncFolder(disk, parent)
}

func syncFolder(disk vfs.FS, dir string) error {
	folder, err := disk.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
