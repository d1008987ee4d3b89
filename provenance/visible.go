package provenance

import "github.com/colorfast/colorfast/internal/glyph"

// Visible returns text as one line that is safe to print. Control and invisible
// characters, and letters that pass for Latin ones, are written as escapes such as \u{430}.
func Visible(text string) string { return glyph.Visible(text) }
