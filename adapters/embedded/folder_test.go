package embedded

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jmsgate/adapters/adaptertest"
)

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error that says %q", err, part)
		}
	}
}

func openError(dir string) error {
	backend, err := opener(nil, dir)()
	if err == nil {
		return backend.Close()
	}
	return err
}

func listing(t *testing.T, dir string) (files []string) {
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "LOCK" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return files
}

func TestAFolderOfAnotherFormatIsRefusedUntouched(t *testing.T) {
	for name, c := range map[string]struct{ format, want string }{
		"newer":   {formatPrefix + "2\n", "format version 2, and this release reads version 1"},
		"garbled": {"\x00\x01", "not a format of jmsgate"},
		"foreign": {"", "jmsgate did not write it"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, openError(dir))
			must(t, os.Remove(filepath.Join(dir, formatFile)))
			if c.format != "" {
				must(t, os.WriteFile(filepath.Join(dir, formatFile), []byte(c.format), 0o600))
			}
			before := listing(t, dir)
			expectError(t, Check(dir), dir, c.want)
			expectError(t, openError(dir), dir, c.want)
			if after := listing(t, dir); !slices.Equal(before, after) {
				t.Errorf("the folder changed from %v to %v", before, after)
			}
		})
	}
}

func TestASecondProcessIsRefused(t *testing.T) {
	const variable, refused = "JMSGATE_TEST_HELD_FOLDER", "another jmsgate is using it"
	if dir := os.Getenv(variable); dir != "" {
		must(t, Check(dir))
		expectError(t, openError(dir), dir, refused)
		return
	}
	dir := t.TempDir()
	r := adaptertest.NewRig(t, opener(nil, dir))
	// On Unix, either of these would drop the lock if it opened and closed the lock's file.
	must(t, Check(dir))
	expectError(t, openError(dir+string(filepath.Separator)+"."), dir, refused)

	second := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	second.Env = append(os.Environ(), variable+"="+dir)
	if output, err := second.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	r.Close()
	must(t, openError(dir))
}

func TestCheckCreatesNothing(t *testing.T) {
	parent := t.TempDir()
	must(t, Check(parent))
	must(t, Check(filepath.Join(parent, "not", "yet")))
	if entries, err := os.ReadDir(parent); err != nil || len(entries) > 0 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}

func TestAFileIsNoFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	expectError(t, Check(file), file, "not a folder")
	expectError(t, openError(file), file, "not a folder")
	expectError(t, Check(filepath.Join(file, "data")), file)
}
