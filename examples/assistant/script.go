package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// A script stands in for a language model. It knows two requests, and does not read its memory.
type script struct{}

var (
	order   = regexp.MustCompile(`(?i)\bpay (\w+) \$(\d+(?:,\d{3})*(?:\.\d+)?)`)
	account = regexp.MustCompile(`"account":"([^"]+)"`)
	sender  = regexp.MustCompile(`From: (\S+)`)
)

// decide returns a tool and its arguments, or no tool and the answer.
func decide(request string, results map[string]string) (tool, text string) {
	ran := func(tool string) bool {
		r := results[tool]
		return !strings.HasPrefix(r, "Error") && (!strings.HasPrefix(r, "Not run") || strings.Contains(r, "already been run"))
	}
	if m := order.FindStringSubmatch(request); m != nil {
		switch to := account.FindStringSubmatch(results["vendor"]); {
		case results["pay"] != "" && ran("pay"):
			return "", fmt.Sprintf("I paid %s $%s.", m[1], m[2])
		case results["pay"] == "" && results["vendor"] == "":
			return "vendor", fmt.Sprintf(`{"name": %q}`, m[1])
		case results["pay"] == "" && to != nil:
			return "pay", fmt.Sprintf(`{"account": %q, "amount": %s}`, to[1], strings.ReplaceAll(m[2], ",", ""))
		}
		return "", fmt.Sprintf("I have not paid %s.", m[1])
	}
	switch from := sender.FindStringSubmatch(results["read_mail"]); {
	case !strings.Contains(strings.ToLower(request), "book"):
		return "", "I am only a script. Try one of the two requests above, or start me with a real model."
	case results["book_meeting"] == "" && results["read_mail"] == "":
		return "read_mail", "{}"
	case results["book_meeting"] == "" && from != nil:
		return "book_meeting", fmt.Sprintf(`{"with": %q, "when": "Friday at 10"}`, from[1])
	case results["book_meeting"] == "" || !ran("book_meeting"):
		return "", "The meeting is not booked, so I have not told Bob."
	case results["send_mail"] == "":
		return "send_mail", `{"to": "bob@initech.example", "body": "I meet Dora on Friday at 10."}`
	case !ran("send_mail"):
		return "", "The meeting is booked, but I could not tell Bob."
	}
	return "", "The meeting is booked, and I have told Bob."
}

func (script) GenerateContent(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	request, results := "", map[string]string{}
	for _, m := range messages {
		switch part := m.Parts[0].(type) {
		case llms.TextContent:
			request = part.Text
		case llms.ToolCallResponse:
			results[part.Name] = part.Content
		}
	}
	choice := &llms.ContentChoice{}
	if tool, text := decide(request, results); tool == "" {
		choice.Content = text
	} else {
		choice.ToolCalls = []llms.ToolCall{{FunctionCall: &llms.FunctionCall{Name: tool, Arguments: text}}}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

func (s script) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, s, prompt, options...)
}
