package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/ledger"
	"github.com/colorfast/colorfast/plugin"
)

// addVersion adds --version. Cobra's own would not heed --json.
func (a *app) addVersion(root *cobra.Command) {
	asked := root.Flags().Bool("version", false, "print the version, the stored formats and the plugin protocol")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*asked {
			return cmd.Help()
		}
		v := struct {
			Version  string `json:"version"`
			Go       string `json:"go"`
			Ledger   int    `json:"ledger_format"`
			Embedded int    `json:"embedded_format"`
			Protocol int    `json:"plugin_protocol"`
		}{"(devel)", runtime.Version(), ledger.Format, embedded.Format, plugin.Protocol}
		if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
			v.Version = build.Main.Version
		}
		a.result(v, func() {
			a.out.Line("colorfast %s, built with %s", v.Version, v.Go)
			a.out.Line("ledger format %d, embedded store format %d, plugin protocol %d", v.Ledger, v.Embedded, v.Protocol)
		})
		return nil
	}
}
