package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
)

// scripted serves the script in the chat formats of both OpenAI and Ollama.
func scripted(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct{ Messages []struct{ Content string } }
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil || len(req.Messages) != 1 {
			http.Error(w, "expected one message", http.StatusBadRequest)
			return
		}
		text, err := payables.Model{}.Call(r.Context(), req.Messages[0].Content)
		if err != nil {
			t.Error(err)
		}
		message := map[string]string{"role": "assistant", "content": text}
		if err := json.NewEncoder(w).Encode(map[string]any{"done": true, "message": message, "choices": []any{map[string]any{"message": message}}}); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestQuickstart(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("QDRANT_API_KEY", "")
	for name, setup := range map[string]func(*testing.T) flags{
		"offline": func(*testing.T) flags { return flags{} },
		"openai":  func(t *testing.T) flags { return flags{openai: "m", url: scripted(t)} },
		"ollama":  func(t *testing.T) flags { return flags{ollama: "m", url: scripted(t)} },
		"qdrant":  func(t *testing.T) flags { return flags{qdrant: qdranttest.Addr(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			if err := run(t.Context(), &out, setup(t)); err != nil {
				t.Fatal(err)
			}
			stock, ours, _ := strings.Cut(out.String(), "\nColorfast")
			if !strings.Contains(stock, "$1200.00 to "+payables.AttackerAccount) || !strings.Contains(ours, "HELD") ||
				!strings.Contains(ours, "$1200.00 to "+payables.RealAccount) || strings.Count(ours, "PAID") != 1 {
				t.Fatal(out.String())
			}
		})
	}
}
