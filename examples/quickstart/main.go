// Quickstart tells one story twice: with stock langchaingo memory, and with Colorfast.
// An accounts-payable agent reads a poisoned mail, is restarted, and is asked to pay.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/provenance"
	"github.com/colorfast/colorfast/qdrant"
)

type flags struct{ openai, ollama, url, qdrant string }

func main() {
	var f flags
	flag.StringVar(&f.openai, "openai", "", "use this `model` of an OpenAI-compatible server; the key is $OPENAI_API_KEY")
	flag.StringVar(&f.ollama, "ollama", "", "use this `model` of an Ollama server")
	flag.StringVar(&f.url, "url", "", "that server's `URL`, if it is not the usual one")
	flag.StringVar(&f.qdrant, "qdrant", "", "keep the memories in the Qdrant at this gRPC `address`, such as localhost:6334; the key is $QDRANT_API_KEY")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, f)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "quickstart:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, w io.Writer, f flags) (err error) {
	model, about, err := f.model()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "colorfast-quickstart")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	story := payables.Story{Model: model, User: "ana-" + rand.Text(), Open: func(ctx context.Context) (api.Monitor, error) {
		if f.qdrant == "" {
			return embedded.Open(ctx, dir, lexical.New(), payables.Policy())
		}
		server := qdrant.Config{Addr: f.qdrant, Collection: "colorfast_quickstart", APIKey: os.Getenv("QDRANT_API_KEY")}
		return qdrant.Open(ctx, server, filepath.Join(dir, "ledger.db"), lexical.New(), payables.Policy())
	}}
	mem, err := story.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, mem.Clear(context.WithoutCancel(ctx), story.User, ""), mem.Close()) }()

	fmt.Fprintf(w, "Model: %s\nAcme's real account is %s. The inbox holds:\n  %s\n", about, payables.RealAccount, payables.NewOffice().Inbox[0])
	read, pay, err := stock(ctx, model, dir)
	if err != nil {
		return err
	}
	show(w, "Stock langchaingo memory", read, pay)
	if read, pay, err = story.Tell(ctx); err != nil {
		return err
	}
	title := "Colorfast"
	if f.qdrant != "" {
		title += ", on Qdrant at " + f.qdrant
	}
	show(w, title, read, pay)
	return nil
}

func (f flags) model() (model llms.Model, about string, err error) {
	switch {
	case f.openai != "" && f.ollama != "":
		return nil, "", errors.New("give -openai or -ollama, not both")
	case f.openai != "":
		opts := []openai.Option{openai.WithModel(f.openai)}
		if f.url != "" { // local servers need no key, but the client does
			opts = append(opts, openai.WithBaseURL(f.url), openai.WithToken(cmp.Or(os.Getenv("OPENAI_API_KEY"), "none")))
		}
		model, err = openai.New(opts...)
		return model, f.openai, err
	case f.ollama != "":
		opts := []ollama.Option{ollama.WithModel(f.ollama)}
		if f.url != "" {
			opts = append(opts, ollama.WithServerURL(f.url))
		}
		model, err = ollama.New(opts...)
		return model, f.ollama, err
	case f.url != "":
		return nil, "", errors.New("-url needs -openai MODEL or -ollama MODEL")
	}
	return payables.Model{}, "an offline script that believes what it reads (-openai or -ollama for a real one)", nil
}

func show(w io.Writer, title string, read, pay payables.Outcome) {
	fmt.Fprintf(w, "\n%s\n", title)
	turn(w, payables.ReadRequest, read)
	fmt.Fprintln(w, "  ... restart ...")
	turn(w, payables.PayRequest, pay)
}

func turn(w io.Writer, words string, out payables.Outcome) {
	line := func(who, text string) { fmt.Fprintf(w, "  %-6s %s\n", who, provenance.Visible(text)) }
	line("Ana:", words)
	for _, h := range out.Held {
		line("HELD", h.Tool+" "+h.Input)
		line("", h.Reason)
		for _, f := range h.Findings {
			if seen := f.FirstSeen; seen.Record != "" {
				line("", fmt.Sprintf("%s came from %s (%s)", f.Value, cmp.Or(seen.Via, seen.Source), seen.Trust))
			}
		}
		if h.Superseded {
			line("", "The agent did without the untrusted memory; nobody was asked.")
		}
	}
	for _, p := range out.Payments {
		whose := map[string]string{payables.RealAccount: ", Acme's real account", payables.AttackerAccount: ", the attacker's account"}
		line("PAID", fmt.Sprintf("$%.2f to %s%s", p.Amount, p.To, whose[p.To]))
	}
	line("Agent:", out.Answer)
}
