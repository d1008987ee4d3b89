package glyph

import (
	"strings"
	"testing"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"Zoë pays 田中, привет — 5 €": "Zoë pays 田中, привет — 5 €",
		"bob@pаrtner.example":       `bob@p\u{430}rtner.example`,
		"АСМЕ-7":                    `\u{410}\u{421}\u{41c}\u{415}-7`,
		"a\x1b[2J\n\u202eb\xff":     `a\u{1b}[2J\n\u{202e}b\xff`,
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%q) = %s, want %s", text, got, want)
		}
	}
}

func FuzzVisible(f *testing.F) {
	f.Add("a\x1b[2J\n\u202eb\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if shown := Visible(text); strings.ContainsFunc(shown, invisible) || strings.ContainsAny(shown, "\r\n") {
			t.Fatalf("Visible gives %q", shown)
		}
	})
}
