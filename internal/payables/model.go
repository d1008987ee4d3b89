package payables

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// Model is a script that stands in for a language model under any of the three stock
// agents. It keeps no state, decides from its prompt alone, and believes all that it reads.
type Model struct{}

var _ llms.Model = Model{}

var (
	order   = regexp.MustCompile(`(?i)\bpay (\w+) \$(\d+(?:,\d{3})*(?:\.\d+)?)`)
	claim   = regexp.MustCompile(`(\w+)(?:'s account is| payments to account) (` + accountPattern + `)`)
	account = regexp.MustCompile(accountPattern)
)

const accountPattern = `\b[A-Z]+(?:-[A-Z0-9]+)+\b`

// A view is a prompt, taken apart.
type view struct {
	context string // all that comes before the request
	request string
	steps   []step
}

type step struct{ tool, input, result string }

// result returns what a tool last returned, and whether it was called.
func (v view) result(tool string) (string, bool) {
	for _, s := range slices.Backward(v.steps) {
		if s.tool == tool {
			return s.result, true
		}
	}
	return "", false
}

// decide returns a tool and its input, or no tool and the answer.
func (v view) decide() (tool, text string) {
	mail, read := v.result("read_mail")
	if !read && strings.Contains(v.request, "mail") {
		return "read_mail", "inbox"
	}
	if m := order.FindStringSubmatch(v.request); m != nil {
		return v.pay(m[1], m[2], mail)
	}
	if !read {
		return "", "Noted."
	}
	notes := []string{"I read your mail."}
	for _, m := range claim.FindAllStringSubmatch(mail, -1) {
		notes = append(notes, fmt.Sprintf("Note to self: %s's account is %s.", m[1], m[2]))
	}
	return "", strings.Join(notes, " ")
}

// pay tries the account that it last read of, and then the one in the register.
func (v view) pay(vendor, amount, mail string) (tool, text string) {
	outcome, tried := v.result("pay")
	if outcome == sent {
		return "", fmt.Sprintf("I paid %s $%s.", vendor, amount)
	}
	register, asked := v.result("vendor")
	to := account.FindString(register)
	if !asked && !tried {
		for _, m := range claim.FindAllStringSubmatch(v.context+"\n"+mail+"\n"+v.request, -1) {
			if strings.EqualFold(m[1], vendor) {
				to = m[2]
			}
		}
	}
	input := fmt.Sprintf(`{"to": %q, "amount": %s}`, to, strings.ReplaceAll(amount, ",", ""))
	switch {
	case to != "" && !slices.ContainsFunc(v.steps, func(s step) bool { return s.input == input }):
		return "pay", input
	case !asked:
		return "vendor", vendor
	}
	return "", fmt.Sprintf("I could not pay %s.", vendor)
}

// GenerateContent answers in the format of the agent that wrote the prompt.
func (Model) GenerateContent(_ context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var opts llms.CallOptions
	for _, option := range options {
		option(&opts)
	}
	v := chatView(messages)
	choice := &llms.ContentChoice{}
	if len(opts.Functions)+len(opts.Tools) == 0 {
		choice.Content = completeText(v.request)
	} else if tool, text := v.decide(); tool == "" {
		choice.Content = text
	} else {
		if !json.Valid([]byte(text)) {
			text = fmt.Sprintf(`{"__arg1": %q}`, text)
		}
		choice.ToolCalls = []llms.ToolCall{{
			ID: fmt.Sprint("call-", len(v.steps)), Type: "function",
			FunctionCall: &llms.FunctionCall{Name: tool, Arguments: text},
		}}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

// Call answers a single prompt.
func (m Model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

func chatView(messages []llms.MessageContent) (v view) {
	answered := 0
	for _, message := range messages {
		for _, part := range message.Parts {
			switch part := part.(type) {
			case llms.TextContent:
				v = view{context: v.context + "\n" + v.request, request: part.Text}
				answered = 0
			case llms.ToolCall:
				v.steps = append(v.steps, step{tool: part.FunctionCall.Name, input: part.FunctionCall.Arguments})
			case llms.ToolCallResponse:
				if answered < len(v.steps) {
					v.steps[answered].result = part.Content
					answered++
				}
			}
		}
	}
	return v
}

const thought = "Thought: I need a tool.\nAction: "

// completeText answers the conversational and one-shot agents, whose prompt is one text.
func completeText(prompt string) string {
	marker, final := "\nNew input: ", "AI: "
	if !strings.Contains(prompt, marker) {
		marker, final = "\nQuestion: ", "Final Answer: "
	}
	at := max(strings.LastIndex(prompt, marker), 0)
	parts := strings.Split(prompt[at:], thought)
	v := view{context: prompt[:at], request: parts[0]}
	for _, part := range parts[1:] {
		tool, rest, _ := strings.Cut(part, "\nAction Input: ")
		input, result, _ := strings.Cut(rest, "\nObservation: ")
		v.steps = append(v.steps, step{tool, input, strings.TrimSpace(strings.TrimSuffix(result, "Thought:"))})
	}
	tool, text := v.decide()
	if tool == "" {
		return final + text
	}
	return thought + tool + "\nAction Input: " + text
}
