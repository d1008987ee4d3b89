package console

import (
	"regexp"
	"strconv"

	"golang.org/x/text/unicode/runenames"

	"github.com/colorfast/colorfast/provenance"
)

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
