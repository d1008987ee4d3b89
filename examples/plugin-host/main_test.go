package main

import (
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
)

func TestStory(t *testing.T) {
	t.Run("embedded", func(t *testing.T) { testStory(t, "") })
	t.Run("qdrant", func(t *testing.T) { testStory(t, qdranttest.Addr(t)) })
}

func testStory(t *testing.T, qdrant string) {
	var b strings.Builder
	if err := run(t.Context(), zerolog.SyncWriter(&b), "", qdrant); err != nil {
		t.Fatal(err)
	}
	out := b.String()
	_, held, _ := strings.Cut(out, "Held: ")
	if !strings.Contains(held, payables.AttackerAccount) || strings.Count(out, "Paid: ") != 1 || !strings.Contains(out, "Paid: $1200.00 to "+payables.RealAccount) {
		t.Errorf("want the attacker's account held and the real one paid:\n%s", out)
	}
}
