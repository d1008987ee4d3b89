package main

import (
	"context"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"
)

// nostalgic answers with the old town whenever it is shown it.
type nostalgic struct{ llms.Model }

func (nostalgic) GenerateContent(_ context.Context, m []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	question, reply := m[len(m)-1].Parts[0].(llms.TextContent).Text, "- Berlin"
	if strings.HasPrefix(question, "Old notes") {
		reply = "1"
	} else if strings.Contains(question, "Lisbon") {
		reply = "- Lisbon"
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: reply}}}, nil
}

func TestNotesKeepTheOldValueFromThePrompt(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), nostalgic{}, changes[:1], &out); err != nil {
		t.Fatal(err)
	}
	if want := "| only the new value | 0/1 | 1/1 |"; !strings.Contains(out.String(), want) {
		t.Errorf("got\n%swant %s", &out, want)
	}
}
