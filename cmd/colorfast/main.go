// Colorfast is the operator's command: it tries policies, decides held calls,
// explains and repairs memory, and serves as the plugin when a host starts it.
// See docs/command.md.
package main

import (
	"os"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/cli"
)

func main() { os.Exit(cli.Main()) }
