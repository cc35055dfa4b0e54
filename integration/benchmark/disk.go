//go:build linux

package main

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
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

// diskFigures is what the disk does alone, with one writer that syncs each write.
type diskFigures struct {
	syncsPerSecond float64
	bytesPerSecond float64
	syncP99        float64 // milliseconds
}

func measureDisk(p plan) (ceiling diskFigures, err error) {
	dir, err := os.MkdirTemp(p.logs, "disk-")
	if err != nil {
		return ceiling, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	small, err := measureSyncs(filepath.Join(dir, "small"), smallWrite, smallWriteFile, p.repeats)
	if err != nil {
		return ceiling, err
	}
	large, err := measureSyncs(filepath.Join(dir, "large"), largeWrite, largeWriteFile, p.repeats)
	small.bytesPerSecond = large.bytesPerSecond
	return small, err
}

// measureSyncs writes the whole file first:
// after a mere fallocate, each sync would still have metadata to commit.
func measureSyncs(path string, writeSize, fileSize, repeats int) (syncs diskFigures, err error) {
	file, err := os.Create(path)
	if err != nil {
		return syncs, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	data := make([]byte, largeWrite)
	_, _ = rand.Read(data) // documented never to fail
	for written := 0; written < fileSize && err == nil; written += smallPage {
		_, err = file.Write(data[written%len(data):][:smallPage])
	}
	if err = errors.Join(err, file.Sync()); err != nil {
		return syncs, err
	}
	rates, p99s := make([]float64, repeats), make([]float64, repeats)
	for i := range rates {
		if rates[i], p99s[i], err = overwrite(file, data[:writeSize], fileSize); err != nil {
			return syncs, err
		}
	}
	return diskFigures{median(rates), median(rates) * float64(writeSize), median(p99s)}, nil
}

// smallPage keeps the page cache from using large folios for the file, of which a
// small write would dirty, and a sync write out, the whole.
const smallPage = 4 << 10

func overwrite(file *os.File, data []byte, fileSize int) (rate, p99 float64, err error) {
	var milliseconds []float64
	start := time.Now()
	for began := start; began.Sub(start) < diskTime; began = time.Now() {
		if _, err := file.WriteAt(data, int64(len(milliseconds))*int64(len(data))%int64(fileSize)); err != nil {
			return 0, 0, err
		}
		if err := syscall.Fdatasync(int(file.Fd())); err != nil {
			return 0, 0, err
		}
		milliseconds = append(milliseconds, time.Since(began).Seconds()*1000)
	}
	rate = float64(len(milliseconds)) / time.Since(start).Seconds()
	slices.Sort(milliseconds)
	return rate, milliseconds[len(milliseconds)*99/100], nil
}
