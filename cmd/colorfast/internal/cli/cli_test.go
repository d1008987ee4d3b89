package cli

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/command.md")
	if err != nil {
		t.Fatal(err)
	}
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			path := sub.CommandPath()
			if sub.IsAvailableCommand() && (!strings.Contains(sub.Example, path) || !strings.Contains(string(manual), path)) {
				t.Errorf("%s lacks an example, or the manual lacks it", path)
			}
			check(sub)
		}
	}
	check(new(app).root())
}

func TestUntilADateIncludesIt(t *testing.T) {
	since, err1 := parseTime("2026-03-01", false)
	until, err2 := parseTime("2026-03-01", true)
	if err1 != nil || err2 != nil || !since.Equal(time.Date(2026, 3, 1, 0, 0, 0, 0, time.Local)) || !until.Equal(since.AddDate(0, 0, 1)) {
		t.Errorf("got %v to %v (%v, %v)", since, until, err1, err2)
	}
}
