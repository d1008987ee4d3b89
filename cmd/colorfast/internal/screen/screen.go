// Package screen writes the command's output. Every value passes through
// provenance.Visible or JSON escapes, so stored text cannot drive a terminal.
package screen

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode/utf16"

	"github.com/colorfast/colorfast/provenance"
)

// alignRows is how many rows of a table are held back to be aligned together.
const alignRows = 500

// A Screen buffers output. Flush reports the first error.
type Screen struct {
	out   *bufio.Writer
	table *tabwriter.Writer
	rows  int
	err   error
}

// New returns a Screen that writes to w.
func New(w io.Writer) *Screen {
	out := bufio.NewWriter(w)
	return &Screen{out: out, table: tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)}
}

// Line writes one line. The format is the caller's own text; the arguments need not be.
func (s *Screen) Line(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case int, int64:
			shown[i] = arg
		default:
			shown[i] = provenance.Visible(fmt.Sprint(arg))
		}
	}
	s.Exact(fmt.Sprintf(format+"\n", shown...))
}

// Exact writes text unchanged. It is for what the program made itself, such as a signed note.
func (s *Screen) Exact(text string) {
	s.keep(s.table.Flush())
	_, err := s.out.WriteString(text)
	s.keep(err)
}

// Row writes a row of a table. An empty cell shows as a dash.
func (s *Screen) Row(cells ...string) {
	shown := make([]string, len(cells))
	for i, cell := range cells {
		if shown[i] = provenance.Visible(cell); cell == "" {
			shown[i] = "-"
		}
	}
	_, err := io.WriteString(s.table, strings.Join(shown, "\t")+"\n")
	s.keep(err)
	if s.rows++; s.rows%alignRows == 0 {
		s.keep(s.table.Flush())
	}
}

// JSON writes a value on one line, in printable ASCII. A parser gets the exact text back.
func (s *Screen) JSON(v any) {
	data, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	s.keep(err)
	for _, r := range string(data) {
		if r < 0x7f {
			s.keep(s.out.WriteByte(byte(r)))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(s.out, `\u%04x`, unit)
		}
	}
	s.keep(s.out.WriteByte('\n'))
}

// Err returns the first error so far.
func (s *Screen) Err() error { return s.err }

// Flush writes what is held back.
func (s *Screen) Flush() error {
	s.keep(s.table.Flush())
	s.keep(s.out.Flush())
	return s.err
}

func (s *Screen) keep(err error) {
	if s.err == nil {
		s.err = err
	}
}
