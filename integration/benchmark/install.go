//go:build linux

package main

import (
	"context"

	"jmsgate/integration/internal/conda"
)

func installOnce(dir string, fill func() error) error { return conda.InstallOnce(dir, fill) }

func installConda(ctx context.Context, dir, spec string) error { return conda.Install(ctx, dir, spec) }

func maven(ctx context.Context, args ...string) error {
	return execute(ctx, nil, "mvn", append([]string{"--batch-mode", "--quiet"}, args...)...)
}
