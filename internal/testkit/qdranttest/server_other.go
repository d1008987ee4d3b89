//go:build !linux

package qdranttest

import "os/exec"

func dieWithParent(*exec.Cmd) {}
