//go:build !linux

package main

import "os"

func datasync(f *os.File) error { return f.Sync() }

// peakMemory is measured on Linux only.
func peakMemory(*os.ProcessState) uint64 { return 0 }
