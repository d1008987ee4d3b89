package main

import (
	"os"
	"syscall"
)

func datasync(f *os.File) error { return syscall.Fdatasync(int(f.Fd())) }

func peakMemory(p *os.ProcessState) uint64 {
	return uint64(p.SysUsage().(*syscall.Rusage).Maxrss) << 10
}
