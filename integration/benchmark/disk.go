//go:build linux

package main

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	diskTime       = time.Second
	smallWrite     = 512
	smallWriteFile = 16 << 20
	largeWrite     = 4 << 20
	largeWriteFile = 256 << 20
)

// diskCeiling is what the disk does alone, with one writer that syncs each write.
type diskCeiling struct {
	syncsPerSecond float64
	bytesPerSecond float64
}

func measureDisk(p plan) (ceiling diskCeiling, err error) {
	dir, err := os.MkdirTemp(p.logs, "disk-")
	if err != nil {
		return ceiling, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if ceiling.syncsPerSecond, err = measureSyncs(filepath.Join(dir, "small"), smallWrite, smallWriteFile, p.repeats); err != nil {
		return ceiling, err
	}
	writes, err := measureSyncs(filepath.Join(dir, "large"), largeWrite, largeWriteFile, p.repeats)
	ceiling.bytesPerSecond = writes * largeWrite
	return ceiling, err
}

// measureSyncs returns synced writes a second. It writes the whole file first:
// after a mere fallocate, each sync would still have metadata to commit.
func measureSyncs(path string, writeSize, fileSize, repeats int) (rate float64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	data := make([]byte, largeWrite)
	_, _ = rand.Read(data) // documented never to fail
	for written := 0; written < fileSize && err == nil; written += smallPage {
		_, err = file.Write(data[written%len(data):][:smallPage])
	}
	if err = errors.Join(err, file.Sync()); err != nil {
		return 0, err
	}
	rates := make([]float64, repeats)
	for i := range rates {
		if rates[i], err = overwrite(file, data[:writeSize], fileSize); err != nil {
			return 0, err
		}
	}
	return median(rates), nil
}

// smallPage keeps the page cache from using large folios for the file, of which a
// small write would dirty, and a sync write out, the whole.
const smallPage = 4 << 10

func overwrite(file *os.File, data []byte, fileSize int) (rate float64, err error) {
	start, writes := time.Now(), 0
	for ; time.Since(start) < diskTime; writes++ {
		if _, err := file.WriteAt(data, int64(writes)*int64(len(data))%int64(fileSize)); err != nil {
			return 0, err
		}
		if err := syscall.Fdatasync(int(file.Fd())); err != nil {
			return 0, err
		}
	}
	return float64(writes) / time.Since(start).Seconds(), nil
}
