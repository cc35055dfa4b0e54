//go:build linux

package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
)

// installOnce fills dir, unless an earlier run did so to the end.
func installOnce(dir string, fill func() error) error {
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

func installConda(ctx context.Context, dir, spec string) error {
	return installOnce(dir, func() error {
		return execute(ctx, nil, "micromamba", "create", "--yes", "--prefix", dir, "--channel", "conda-forge", spec)
	})
}

func maven(ctx context.Context, args ...string) error {
	return execute(ctx, nil, "mvn", append([]string{"--batch-mode", "--quiet"}, args...)...)
}
