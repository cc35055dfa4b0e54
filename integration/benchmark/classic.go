//go:build linux

package main

import (
	"context"
	"path/filepath"
)

const classicVersion = "6.3.3"

func classicHome(f folders) string { return f.installed("activemq-" + classicVersion) }

// installClassic takes the broker's jars, and compiles the launcher on every run
// so that a change to it counts.
func installClassic(ctx context.Context, f folders) error {
	home := classicHome(f)
	err := installOnce(home, func() error {
		return maven(ctx, "--file", f.setUp("classic", "pom.xml"), "dependency:copy-dependencies",
			"-Dactivemq.version="+classicVersion, "-DoutputDirectory="+home)
	})
	if err != nil {
		return err
	}
	return execute(ctx, nil, "javac", "-cp", filepath.Join(home, "*"), "-d", home, f.setUp("classic", "Classic.java"))
}

func startClassic(_ context.Context, in *instance) error {
	home := classicHome(in.plan.folders)
	in.details = "heap up to 1 GiB"
	return in.spawnServer(nil, "java", "-Xms64M", "-Xmx1G", // as the distribution sets it
		"-cp", home+":"+filepath.Join(home, "*"), "Classic", in.path("data"), in.port)
}
