package embedded

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// The version has a file of its own, so that it can be read while the database is
// locked, and before Pebble has changed anything.
const (
	formatFile    = "FORMAT"
	formatPrefix  = "jmsgate embedded store, format "
	formatVersion = 1
)

// checkFormat reports whether the folder has a store, and fails if it has one
// that this release must not touch.
func checkFormat(disk vfs.FS, dir string) (found bool, err error) {
	file, err := disk.Open(disk.PathJoin(dir, formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, checkNoDatabase(disk, dir)
	}
	if err != nil {
		return false, err
	}
	text, err := io.ReadAll(io.LimitReader(file, 256))
	if err := errors.Join(err, file.Close()); err != nil {
		return false, err
	}
	return true, checkVersion(string(text))
}

func checkVersion(text string) error {
	number, ours := strings.CutPrefix(strings.TrimSpace(text), formatPrefix)
	version, err := strconv.Atoi(number)
	if !ours || err != nil {
		return fmt.Errorf("its file %s says %.60q, which is not a format of jmsgate", formatFile, text)
	}
	if version != formatVersion {
		return fmt.Errorf("the store has format version %d, and this release reads version %d; run the release that wrote it, or choose another folder", version, formatVersion)
	}
	return nil
}

func checkNoDatabase(disk vfs.FS, dir string) error {
	database, err := pebble.Peek(dir, disk)
	if err == nil && database.Exists {
		return fmt.Errorf("it holds a database but no file %s, so jmsgate did not write it; choose another folder", formatFile)
	}
	return err
}

// writeFormat comes before the database exists. A crash leaves the
// whole file or none.
func writeFormat(disk vfs.FS, dir string) error {
	path := disk.PathJoin(dir, formatFile)
	file, err := disk.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s%d\n", formatPrefix, formatVersion)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := disk.Rename(path+".new", path); err != nil {
		return err
	}
	return syncFolder(disk, dir)
}
