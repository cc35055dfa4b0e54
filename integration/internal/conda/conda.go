// Package conda installs programs from conda-forge for tests and benchmarks.
package conda

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// InstallOnce fills dir, unless an earlier run did so to the end.
func InstallOnce(dir string, fill func() error) error {
	marker := filepath.Join(dir, ".installed")
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	log.Printf("installing %s", dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(marker, nil, 0o644)
}

// Install makes dir an environment with one package.
func Install(ctx context.Context, dir, spec string) error {
	return InstallOnce(dir, func() error {
		create := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--prefix", dir, "--channel", "conda-forge", spec)
		if output, err := create.CombinedOutput(); err != nil {
			return fmt.Errorf("micromamba: %w\n%s", err, output)
		}
		return nil
	})
}
