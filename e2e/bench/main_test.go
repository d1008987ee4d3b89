package main

import (
	"os/exec"
	"strings"
	"testing"
)

// The benchmark checks what it times, so a small run shows that it still measures the right thing.
func TestASmallRun(t *testing.T) {
	out, err := exec.Command("go", "run", ".", "-shrink", "500").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, row := range []string{"decision on a parsed call", "64 writers", "chromem-go", "round trips", "turn 10,000", "consolidate"} {
		if !strings.Contains(string(out), row) {
			t.Errorf("no row has %q:\n%s", row, out)
		}
	}
}
