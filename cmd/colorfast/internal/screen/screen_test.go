package screen

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

const hostile = "a\x1b]0;title\x07\u009b2J\r\n\tb\u202ec\x7f p\u0430y \U000e0041"

func written(t *testing.T, write func(*Screen)) string {
	t.Helper()
	var b strings.Builder
	s := New(&b)
	write(s)
	if err := s.Flush(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestStoredTextStaysOnePrintableLine(t *testing.T) {
	for name, write := range map[string]func(*Screen){
		"line":  func(s *Screen) { s.Line("got %s", hostile) },
		"error": func(s *Screen) { s.Line("got %s", errors.New(hostile)) },
		"row":   func(s *Screen) { s.Row("x", hostile, "y") },
		"json":  func(s *Screen) { s.JSON(map[string]json.RawMessage{hostile: []byte("\"\u009b\xff\"")}) },
	} {
		got := strings.TrimSuffix(written(t, write), "\n")
		if !strings.Contains(got, "title") || strings.ContainsFunc(got, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("%s: wrote %q", name, got)
		}
	}
}

func TestJSONKeepsTheExactText(t *testing.T) {
	var got string
	if err := json.Unmarshal([]byte(written(t, func(s *Screen) { s.JSON(hostile) })), &got); err != nil || got != hostile {
		t.Errorf("read back %q, %v", got, err)
	}
}

func TestTablesAlignAndKeepTheirPlace(t *testing.T) {
	got := written(t, func(s *Screen) {
		s.Row("ID", "TEXT")
		s.Row("r100", "")
		s.Line("%d row", 1)
	})
	if want := "ID    TEXT\nr100  -\n1 row\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
