package qdranttest

import (
	"os/exec"
	"syscall"
)

// dieWithParent ends the server even if the test binary dies before its cleanup.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
