// Package mcptools gives an agent the tools of an MCP server.
//
// A server writes its tools' descriptions, and they reach the prompt. They are therefore
// external text, which taints every run, until the host has read them and pins their digest:
//
//	server, err := mcptools.List(ctx, session)
//	all, err := server.Trust("sha256:...") // server.Digest(), as it was when a person read server.Tools()
//	agent, err := langchain.NewAgent(model, mem, all)
package mcptools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
)

// ErrChanged says that a server describes its tools otherwise than it did.
var ErrChanged = errors.New("the MCP server's tools have changed")

// MaxTools is the most that one server may list.
const MaxTools = 1000

// A Server is a server's tools as they stood when they were listed. No later text of the server's reaches a prompt.
type Server struct{ tools []tool }

// List asks a server for all of its tools. The session must stay open while they are in use.
func List(ctx context.Context, session *mcp.ClientSession) (*Server, error) {
	if session == nil {
		return nil, fmt.Errorf("%w: the MCP session is nil; get one from mcp.Client.Connect", api.ErrInvalid)
	}
	var s Server
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("listing the MCP server's tools: %w", err)
		}
		if len(s.tools) == MaxTools {
			return nil, fmt.Errorf("%w: the MCP server lists over %d tools", api.ErrTooLarge, MaxTools)
		}
		schema, err := json.Marshal(t.InputSchema)
		if err != nil {
			return nil, err
		}
		s.tools = append(s.tools, tool{session, t.Name, t.Description, string(schema)})
	}
	slices.SortFunc(s.tools, func(a, b tool) int { return cmp.Compare(a.name, b.name) })
	return &s, nil
}

// Digest stands for all that a model is shown of the tools: names, descriptions and input schemas.
func (s *Server) Digest() string {
	h := sha256.New()
	for _, t := range s.tools {
		fmt.Fprintf(h, "%q %q %q\n", t.name, t.description, t.schema)
	}
	return fmt.Sprintf("sha256:%x", h.Sum(nil))
}

// Tools returns the tools with untrusted descriptions. Every run of an agent that has one is tainted.
func (s *Server) Tools() (all []tools.Tool) {
	for _, t := range s.tools {
		all = append(all, foreign{t})
	}
	return all
}

// Trust returns the tools with descriptions that count as the host's own, if they have this digest.
// It says nothing of their results, for which there is the policy.
func (s *Server) Trust(digest string) (all []tools.Tool, err error) {
	if now := s.Digest(); now != digest {
		return nil, fmt.Errorf("%w: read their descriptions again, and then trust %q", ErrChanged, now)
	}
	for _, t := range s.tools {
		all = append(all, t)
	}
	return all, nil
}

type tool struct {
	session                   *mcp.ClientSession
	name, description, schema string
}

type foreign struct{ tool }

func (foreign) DescribedBy() api.Channel { return api.External("mcp tool descriptions") }

func (t tool) Name() string            { return t.name }
func (t tool) Description() string     { return t.description }
func (t tool) Schema() json.RawMessage { return json.RawMessage(t.schema) }

// Call refuses a tool that has changed, since the policy was written for what it was.
func (t tool) Call(ctx context.Context, input string) (string, error) {
	if !strings.HasPrefix(strings.TrimSpace(input), "{") || !json.Valid([]byte(input)) {
		return "", fmt.Errorf("the input of %s must be a JSON object", t.name)
	}
	now, err := List(ctx, t.session)
	if err != nil {
		return "", err
	}
	if !slices.Contains(now.tools, t) {
		return "", fmt.Errorf("%w: %s is not as it was listed, and was not called", ErrChanged, t.name)
	}
	result, err := t.session.CallTool(ctx, &mcp.CallToolParams{Name: t.name, Arguments: json.RawMessage(input)})
	switch {
	case err != nil:
		return "", err
	case result.NeedsInput():
		return "", fmt.Errorf("%s asks for input that this client cannot give", t.name)
	case result.IsError:
		return "", errors.New(cmp.Or(textOf(result.Content), "the tool failed"))
	case result.StructuredContent == nil:
		return textOf(result.Content), nil
	}
	// Servers send the same JSON as text too, where a long number has not been rounded.
	text := textOf(result.Content)
	var same any
	if json.Unmarshal([]byte(text), &same) == nil && reflect.DeepEqual(same, result.StructuredContent) {
		return text, nil
	}
	structured, err := json.Marshal(result.StructuredContent)
	return string(structured), err
}

func textOf(content []mcp.Content) string {
	lines := make([]string, len(content))
	for i, c := range content {
		lines[i] = "(content that is not text)"
		switch c := c.(type) {
		case *mcp.TextContent:
			lines[i] = c.Text
		case *mcp.ResourceLink:
			lines[i] = c.URI
		case *mcp.EmbeddedResource:
			if c.Resource != nil && c.Resource.Text != "" {
				lines[i] = c.Resource.Text
			}
		}
	}
	return strings.Join(lines, "\n")
}
