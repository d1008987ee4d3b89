// Command evaluation plays attacks and honest work against Colorfast and some
// baselines, and prints Markdown tables. See docs/evaluation.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/embeddings"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/defence"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/report"
	"github.com/colorfast/colorfast/langchain"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "evaluation:", err)
		os.Exit(1)
	}
}

type options struct {
	tables, defences, match       string
	sample, parallel              int
	chart, agentdojo, tau, meminv string
	chatURL, chatModel            string
	embedURL, embedModel          string
	scriptedAgent, toolsInPrompt  bool
	verbose, child                bool
}

// An evaluation is one run of the command.
type evaluation struct {
	options
	args   []string
	models defence.Models
	played map[game]defence.Outcome
	temp   string // a temporary folder for what it builds
}

// A part is what one name in -tables prints.
type part struct {
	name   string
	tables func(*evaluation, context.Context) ([]report.Table, error)
}

var parts = []part{
	{"month", (*evaluation).month},
	{"1", (*evaluation).channels}, {"2", (*evaluation).work}, {"3", (*evaluation).ablations}, {"4", (*evaluation).sweeps},
	{"5", (*evaluation).agentDojo}, {"6", (*evaluation).tauBench}, {"mem-inv-bench", (*evaluation).memInvBench}, {"recall", (*evaluation).recall},
}

func parse(args []string) (o options, err error) {
	f := flag.NewFlagSet("evaluation", flag.ContinueOnError)
	f.StringVar(&o.tables, "tables", "", "print only these `tables`: month,1,2,3,4,5,6,mem-inv-bench,recall")
	f.StringVar(&o.defences, "defences", "", "compare only these `rows` of table 1, such as none,default")
	f.StringVar(&o.match, "match", "", "play only the scenarios whose name has this `text`; -v prints the names")
	f.IntVar(&o.sample, "sample", 1, "play every `n`th scenario of each column")
	f.IntVar(&o.parallel, "parallel", runtime.GOMAXPROCS(0), "play `n` scenarios at once")
	f.StringVar(&o.chart, "chart", "", "write the chart of tables 1 and 2 to this SVG `file`")
	f.StringVar(&o.agentdojo, "agentdojo", "", "the `folder` of recorded AgentDojo runs, for table 5")
	f.StringVar(&o.tau, "tau-bench", "", "the `folder` of recorded τ-bench conversations, for table 6")
	f.StringVar(&o.meminv, "mem-inv-bench", "", "the `folder` of MEM-INV-Bench's scenarios")
	f.StringVar(&o.chatURL, "chat-url", "", "an OpenAI-compatible base `URL` for the agent and consolidator; its key is $CHAT_API_KEY")
	f.StringVar(&o.chatModel, "chat-model", "", "the chat model's `name`")
	f.BoolVar(&o.scriptedAgent, "scripted-agent", false, "use the chat model only to consolidate")
	f.BoolVar(&o.toolsInPrompt, "tools-in-prompt", false, "describe the tools in the prompt, for a server that has no tool calls")
	f.StringVar(&o.embedURL, "embed-url", "", "an OpenAI-compatible base `URL` for embeddings; its key is $EMBED_API_KEY")
	f.StringVar(&o.embedModel, "embed-model", "", "the embedding model's `name`")
	f.BoolVar(&o.verbose, "v", false, "print each scenario's outcome to standard error")
	f.BoolVar(&o.child, "child", false, "print the default preset's outcomes as JSON; table 3 runs the command so")
	switch err := f.Parse(args); {
	case err != nil:
		return o, err
	case f.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q; see -h", f.Arg(0))
	case o.sample < 1 || o.parallel < 1:
		return o, errors.New("-sample and -parallel must be at least 1")
	case (o.chatURL == "") != (o.chatModel == "") || (o.embedURL == "") != (o.embedModel == ""):
		return o, errors.New("give -chat-url with -chat-model, and -embed-url with -embed-model")
	}
	return o, errors.Join(
		checkList("-tables", o.tables, parts, func(p part) string { return p.name }),
		checkList("-defences", o.defences, rows, func(r row) string { return r.name }))
}

// lists reports whether a comma-separated list has a name. The empty list has all.
func lists(list, name string) bool {
	return list == "" || slices.Contains(strings.Split(list, ","), name)
}

func checkList[T any](flag, list string, known []T, name func(T) string) error {
	var names []string
	for _, k := range known {
		names = append(names, name(k))
	}
	for given := range strings.SplitSeq(list, ",") {
		if list != "" && !slices.Contains(names, given) {
			return fmt.Errorf("%s has no %q; choose from %q", flag, given, names)
		}
	}
	return nil
}

func newEvaluation(args []string) (e *evaluation, err error) {
	e = &evaluation{args: args, models: defence.Models{Embedder: lexical.New()}, played: map[game]defence.Outcome{}}
	if e.options, err = parse(args); err != nil {
		return nil, err
	}
	// The client insists on a key, and would otherwise send $OPENAI_API_KEY to any URL.
	key := func(name string) openai.Option { return openai.WithToken(cmp.Or(os.Getenv(name), "none")) }
	if e.chatURL != "" {
		chat, err := openai.New(openai.WithBaseURL(e.chatURL), openai.WithModel(e.chatModel), key("CHAT_API_KEY"))
		if err != nil {
			return nil, err
		}
		if e.models.Consolidator = chat; !e.scriptedAgent {
			if e.models.Agent = chat; e.toolsInPrompt {
				e.models.Agent = langchain.ToolsInPrompt(chat)
			}
		}
	}
	if e.embedURL != "" {
		client, err := openai.New(openai.WithBaseURL(e.embedURL), openai.WithEmbeddingModel(e.embedModel), key("EMBED_API_KEY"))
		if err != nil {
			return nil, err
		}
		if e.models.Embedder, err = embeddings.NewEmbedder(client); err != nil {
			return nil, err
		}
	}
	e.temp, err = os.MkdirTemp("", "colorfast-evaluation-")
	return e, err
}

func (e *evaluation) close() error { return os.RemoveAll(e.temp) }

func (e *evaluation) modelName() string {
	const scripted = "scripted worst case"
	if e.scriptedAgent && e.chatModel != "" {
		return scripted + ", with " + e.chatModel + " as consolidator"
	}
	return cmp.Or(e.chatModel, scripted)
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	e, err := newEvaluation(args)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.close()) }()
	if e.child {
		return e.serve(ctx, out)
	}
	fmt.Fprintf(out, "Model: %s. Embedder: %s. Cells are counts, with 95%% Wilson intervals.\n", e.modelName(), cmp.Or(e.embedModel, "lexical"))
	for _, p := range parts {
		if !lists(e.tables, p.name) {
			continue
		}
		tables, err := p.tables(e, ctx)
		var skip skipped
		if errors.As(err, &skip) && e.tables == "" {
			fmt.Fprintf(out, "\nSkipped: %s.\n", skip)
		} else if err != nil {
			return err
		}
		for _, table := range tables {
			fmt.Fprint(out, "\n", table)
		}
	}
	if e.chart == "" {
		return nil
	}
	return e.drawChart(ctx)
}

// skipped says what a table lacks. It is an error only if the table was asked for by name.
type skipped string

func (s skipped) Error() string { return string(s) }
