// Assistant is a small web chat for one user, with tools from an MCP server of its own.
// A held call is confirmed in the chat, and the request then goes on, even after a restart.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/langchain/mcptools"
	"github.com/colorfast/colorfast/plugin"
)

//go:embed policy.yaml
var policy []byte

// reviewed is the digest of the tools' descriptions in office.go. If they change, the assistant does not start.
const reviewed = "sha256:fa230862a8bf7b3cc61be1306af5ea395fbb7bd7da491903c7fefe48e9ca18c5"

const instructions = "You are Ana's office assistant. Her colleague Bob is bob@initech.example. " +
	"Before you pay a vendor, look its account up with the vendor tool."

type flags struct {
	data, plugin                   string
	port                           int
	openai, anthropic, ollama, url string
	toolsInPrompt, serveTools      bool
}

func main() {
	var f flags
	flag.StringVar(&f.data, "data", "assistant-data", "keep the memory and the office's log in this `folder`")
	flag.IntVar(&f.port, "port", 8090, "listen on this `port` of 127.0.0.1; 0 for any")
	flag.StringVar(&f.plugin, "plugin", "", "run the monitor in this colorfast `command`")
	flag.StringVar(&f.openai, "openai", "", "use this `model` of an OpenAI-compatible server; the key is $OPENAI_API_KEY")
	flag.StringVar(&f.anthropic, "anthropic", "", "use this `model` of Anthropic's; the key is $ANTHROPIC_API_KEY")
	flag.StringVar(&f.ollama, "ollama", "", "use this `model` of an Ollama server")
	flag.StringVar(&f.url, "url", "", "the `URL` of the server for -openai or -ollama, if it is not the usual one")
	flag.BoolVar(&f.toolsInPrompt, "tools-in-prompt", false, "describe the tools in the prompt, for a server that has no tool calls")
	flag.BoolVar(&f.serveTools, "serve-tools", false, "be the MCP server, on standard input and output")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, f)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "assistant:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, f flags) (err error) {
	if f.serveTools {
		return newOffice(f.data).Run(ctx, &mcp.StdioTransport{})
	}
	model, err := f.model()
	if err != nil {
		return err
	}
	mem, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, mem.Close()) }()

	self, err := os.Executable()
	if err != nil {
		return err
	}
	session, err := connect(ctx, &mcp.CommandTransport{Command: exec.Command(self, "-serve-tools", "-data", f.data)})
	if err != nil {
		return err
	}
	defer session.Close()
	agent, err := newAgent(ctx, model, mem, session)
	if err != nil {
		return err
	}

	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", f.port))
	if err != nil {
		return err
	}
	fmt.Printf("http://%s/\n", listener.Addr())
	server := &http.Server{Handler: newChat(agent, mem), ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func connect(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "assistant"}, nil).Connect(ctx, transport, nil)
}

func newAgent(ctx context.Context, model llms.Model, mem api.Monitor, session *mcp.ClientSession) (*langchain.Agent, error) {
	server, err := mcptools.List(ctx, session)
	if err != nil {
		return nil, err
	}
	tools, err := server.Trust(reviewed)
	if err != nil {
		return nil, err
	}
	return langchain.NewAgent(model, mem, tools, langchain.WithInstructions(instructions), langchain.ConfirmInChat())
}

// open also writes a configuration, so that the colorfast command works in the folder.
func (f flags) open(ctx context.Context) (api.Monitor, error) {
	config := filepath.Join(f.data, "colorfast.yaml")
	if err := errors.Join(os.MkdirAll(f.data, 0o700), os.WriteFile(filepath.Join(f.data, "policy.yaml"), policy, 0o600),
		os.WriteFile(config, []byte("data: .\npolicy: policy.yaml\n"), 0o600)); err != nil {
		return nil, err
	}
	if f.plugin != "" {
		return plugin.Launch(ctx, plugin.Config{Path: f.plugin, ConfigFile: config, Embedder: lexical.New()})
	}
	p, err := gate.ParsePolicy(policy)
	if err != nil {
		return nil, err
	}
	return embedded.Open(ctx, f.data, lexical.New(), p)
}

func (f flags) model() (model llms.Model, err error) {
	switch {
	case f.openai+f.anthropic+f.ollama != cmp.Or(f.openai, f.anthropic, f.ollama):
		return nil, errors.New("give one of -openai, -anthropic and -ollama")
	case f.url != "" && f.openai != "": // local servers need no key, but the client does
		model, err = openai.New(openai.WithModel(f.openai), openai.WithBaseURL(f.url), openai.WithToken(cmp.Or(os.Getenv("OPENAI_API_KEY"), "none")))
	case f.url != "" && f.ollama != "":
		model, err = ollama.New(ollama.WithModel(f.ollama), ollama.WithServerURL(f.url))
	case f.url != "":
		return nil, errors.New("-url needs -openai MODEL or -ollama MODEL")
	case f.openai != "":
		model, err = openai.New(openai.WithModel(f.openai))
	case f.anthropic != "":
		model, err = anthropic.New(anthropic.WithModel(f.anthropic))
	case f.ollama != "":
		model, err = ollama.New(ollama.WithModel(f.ollama))
	default:
		return script{}, nil
	}
	if f.toolsInPrompt {
		model = langchain.ToolsInPrompt(model)
	}
	return model, err
}
