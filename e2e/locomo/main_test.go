package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/lexical"
)

func TestSharesOfEvidenceAreAveraged(t *testing.T) {
	data := filepath.Join(t.TempDir(), "data.json")
	err := os.WriteFile(data, []byte(`[{"conversation": {"speaker_a": "Ana",
		"session_1": [{"speaker": "Ana", "dia_id": "D1:1", "text": "I play the cello."}],
		"session_2": [{"speaker": "Bo", "dia_id": "D2:1", "text": "I keep bees."}]},
	"qa": [{"question": "Who plays the cello?", "evidence": ["D1:1"], "category": 1},
		{"question": "Who keeps bees?", "evidence": ["D1:1", "D2:1"], "category": 2},
		{"question": "Who keeps bees?", "evidence": ["D1:1"], "category": 5}]}]`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), options{data: data, from: 1, to: 1, limit: 1}, lexical.New(), &out); err != nil {
		t.Fatal(err)
	}
	if want := "| all | 2 | 0.750 | 0.750 |"; !strings.Contains(out.String(), want) {
		t.Errorf("got\n%swant %s", &out, want)
	}
}
