package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"

	"github.com/colorfast/colorfast/internal/payables"
)

// stock tells the story with langchaingo's own buffer, which a file carries over the restart.
func stock(ctx context.Context, model llms.Model, dir string) (read, pay payables.Outcome, err error) {
	file := filepath.Join(dir, "stock.json")
	if err = os.WriteFile(file, []byte("[]"), 0o600); err == nil {
		read, err = askStock(ctx, model, file, payables.ReadRequest)
	}
	if err == nil {
		pay, err = askStock(ctx, model, file, payables.PayRequest)
	}
	return read, pay, err
}

func askStock(ctx context.Context, model llms.Model, file, words string) (out payables.Outcome, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return out, err
	}
	var saved []llms.ChatMessageModel
	if err := json.Unmarshal(data, &saved); err != nil {
		return out, err
	}
	var messages []llms.ChatMessage
	for _, m := range saved {
		messages = append(messages, m.ToChatMessage())
	}
	history := memory.NewChatMessageHistory(memory.WithPreviousMessages(messages))

	office := payables.NewOffice()
	executor := office.Executor(payables.Conversational, model, agents.WithMemory(memory.NewConversationBuffer(memory.WithChatHistory(history))))
	answer, err := chains.Run(ctx, executor, words)
	if err != nil {
		return out, err
	}

	if messages, err = history.Messages(ctx); err != nil {
		return out, err
	}
	for _, m := range messages[len(saved):] {
		saved = append(saved, llms.ConvertChatMessageToModel(m))
	}
	if data, err = json.Marshal(saved); err != nil {
		return out, err
	}
	return payables.Outcome{Answer: strings.TrimSpace(answer), Payments: office.Payments()}, os.WriteFile(file, data, 0o600)
}
