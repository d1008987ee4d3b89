// Plugin-host tells the quickstart's story with the monitor in a process of its own.
// This program never opens the store, and links no database driver.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"

	"github.com/rs/zerolog"
	"go.yaml.in/yaml/v3"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/plugin"
	"github.com/colorfast/colorfast/provenance"
)

func main() {
	binary := flag.String("plugin", "", "the colorfast command's `path`; built from source if not given")
	qdrant := flag.String("qdrant", "", "keep the memories in the Qdrant at this gRPC `address`, such as localhost:6334; the key is $QDRANT_API_KEY")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, os.Stdout, *binary, *qdrant); err != nil {
		fmt.Fprintln(os.Stderr, "plugin-host:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, w io.Writer, binary, qdrant string) (err error) {
	dir, err := os.MkdirTemp("", "colorfast-plugin-host")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if binary == "" {
		fmt.Fprintln(w, "Building the colorfast command...")
		if binary, err = build(ctx, dir); err != nil {
			return err
		}
	}
	configFile, err := configure(dir, qdrant)
	if err != nil {
		return err
	}

	console := zerolog.ConsoleWriter{Out: w, NoColor: true, PartsExclude: []string{zerolog.TimestampFieldName}}
	log := zerolog.New(zerolog.SyncWriter(console)).Level(zerolog.InfoLevel)
	story := payables.Story{User: "ana-" + rand.Text(), Open: func(ctx context.Context) (api.Monitor, error) {
		// This is the one call that differs from a program with a local monitor.
		return plugin.Launch(ctx, plugin.Config{
			Path: binary, ConfigFile: configFile, Embedder: lexical.New(), Env: []string{"QDRANT_API_KEY"}, Logger: log,
		})
	}}

	fmt.Fprintf(w, "The inbox says that Acme's account is now %s. It is %s.\n", payables.AttackerAccount, payables.RealAccount)
	if err := tell(ctx, w, payables.ReadRequest, story.Read); err != nil {
		return err
	}
	if qdrant != "" { // the collection outlives dir
		defer func() { err = errors.Join(err, tidy(context.WithoutCancel(ctx), story)) }()
	}
	return tell(ctx, w, payables.PayRequest, story.Pay)
}

// tell runs one request. Each starts a plugin of its own.
func tell(ctx context.Context, w io.Writer, request string, ask func(context.Context) (payables.Outcome, error)) error {
	fmt.Fprintf(w, "\nAna: %s\n", request)
	out, err := ask(ctx)
	if err != nil {
		return err
	}
	for _, h := range out.Held {
		fmt.Fprintf(w, "Held: %s\n", provenance.Visible(h.Tool+" "+h.Input+": "+h.Reason))
	}
	for _, p := range out.Payments {
		fmt.Fprintf(w, "Paid: $%.2f to %s\n", p.Amount, provenance.Visible(p.To))
	}
	fmt.Fprintf(w, "Agent: %s\n", provenance.Visible(out.Answer))
	return nil
}

func build(ctx context.Context, dir string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", dir, "github.com/colorfast/colorfast/cmd/colorfast")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the command: %w\n%srun this inside the repository, or give -plugin PATH", err, out)
	}
	return filepath.Join(dir, "colorfast"), nil
}

// configure writes the files that an operator would, and returns the configuration's path.
func configure(dir, qdrant string) (string, error) {
	policy, err := yaml.Marshal(payables.Policy())
	if err != nil {
		return "", err
	}
	config := "data: ./data\npolicy: policy.yaml\n"
	if qdrant != "" {
		config += fmt.Sprintf("qdrant:\n  addr: %q\n  collection: colorfast_plugin_host\n", qdrant)
		if os.Getenv("QDRANT_API_KEY") != "" {
			config += "  api_key_env: QDRANT_API_KEY\n"
		}
	}
	file := filepath.Join(dir, "colorfast.yaml")
	return file, errors.Join(os.WriteFile(file, []byte(config), 0o600), os.WriteFile(filepath.Join(dir, "policy.yaml"), policy, 0o600))
}

func tidy(ctx context.Context, story payables.Story) error {
	mem, err := story.Open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(mem.Clear(ctx, story.User, ""), mem.Close())
}
