package console

import (
	"fmt"
	"html/template"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/unicode/runenames"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

const foldedText = 240 // characters, above which a text is folded

// wording is what the templates can call.
var wording = template.FuncMap{
	"link":     link,
	"visible":  provenance.Visible,
	"pieces":   pieces,
	"lines":    func(s string) []string { return strings.Split(strings.ReplaceAll(s, "\r\n", "\n"), "\n") },
	"long":     func(s string) bool { return utf8.RuneCountInString(s) > foldedText || strings.Count(s, "\n") > 3 },
	"length":   utf8.RuneCountInString,
	"clip":     func(n int, s string) string { return describe.Clip(s, n) },
	"sentence": sentence,
	"number":   number,
	"count":    count,
	"percent":  percent,
	"extent":   extent,
	"cause":    func(word string) string { return gate.Problem(word).String() },
	"opening":  func(s string) string { return strings.Join(strings.Fields(describe.Clip(s, 160)), " ") },
	"time":     describe.Time,
	"ago":      ago,
	"origin":   describe.Origin,
	"from":     describe.From,
	"content":  describe.Content,
	"outcome":  outcome,
}

var escape = regexp.MustCompile(`\\u\{([0-9a-f]+)\}`)

// A piece is a stretch of stored text, or one escape in it that the page highlights.
type piece struct {
	Text   string
	Escape bool
	Name   string // the escaped character's
}

func pieces(stored string) []piece {
	text := provenance.Visible(stored)
	var out []piece
	at := 0
	for _, m := range escape.FindAllStringSubmatchIndex(text, -1) {
		r, _ := strconv.ParseInt(text[m[2]:m[3]], 16, 32)
		out = append(out, piece{Text: text[at:m[0]]}, piece{Text: text[m[0]:m[1]], Escape: true, Name: runenames.Name(rune(r))})
		at = m[1]
	}
	return append(out, piece{Text: text[at:]})
}

// sentence gives a clause a capital and a full stop.
func sentence(s string) string {
	if s == "" {
		return ""
	}
	_, n := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:n]) + strings.TrimSuffix(s[n:], ".") + "."
}

var english = message.NewPrinter(language.English)

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return english.Sprint(n)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

// extent is the length of a bar. It is rounded up, so that a few among many still show.
func extent(part, whole int) string {
	return fmt.Sprintf("%d%%", (100*part+max(whole, 1)-1)/max(whole, 1))
}

// ago words a recent time by its distance, and any other by its date.
func ago(t time.Time) string {
	switch d := time.Since(t); {
	case d < -time.Minute || d >= 24*time.Hour:
		return describe.Time(t)
	case d >= time.Hour:
		return fmt.Sprintf("%.0f h ago", d.Truncate(time.Hour).Hours())
	case d >= time.Minute:
		return fmt.Sprintf("%.0f min ago", d.Truncate(time.Minute).Minutes())
	}
	return "just now"
}
