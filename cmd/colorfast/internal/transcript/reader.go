package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/text"
)

// MaxRecord is the most bytes that a conversation may have.
const MaxRecord = 64 << 20

var errTooLong = fmt.Errorf("longer than %d MiB, the limit for one conversation", MaxRecord>>20)

// A Record is one of a file's JSON values, or one element of its list of conversations.
type Record struct {
	Line   int // where it starts, from 1
	Number int // among the records, from 1
	JSON   gjson.Result
}

// Read yields the conversations in r, and stops after the first error.
func Read(r io.Reader) iter.Seq2[Conversation, error] {
	return func(yield func(Conversation, error) bool) {
		for record, err := range Records(r) {
			var c Conversation
			if err == nil {
				c, err = record.Conversation()
			}
			if !yield(c, err) || err != nil {
				return
			}
		}
	}
}

// Records yields the records in r as they arrive, and stops after the first error.
func Records(r io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		s := &scanner{source: text.Reader(r), line: 1}
		// Duplicate keys in a call's arguments are the gate's to deny.
		s.decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		for n := 0; ; n++ {
			record, err := s.next()
			switch {
			case errors.Is(err, io.EOF) && n == 0:
				yield(Record{}, errors.New("it is empty"))
				return
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(Record{}, fmt.Errorf("line %d: %w", record.Line, err))
				return
			}
			record.Number = n + 1
			if !yield(record, nil) {
				return
			}
		}
	}
}

// A scanner feeds its decoder, and keeps the bytes of the record that is being read.
type scanner struct {
	source  io.Reader
	decoder *jsontext.Decoder
	kept    bytes.Buffer
	offset  int64 // of the first kept byte
	line    int   // and its line
}

func (s *scanner) Read(p []byte) (int, error) {
	if s.kept.Len() > MaxRecord {
		return 0, errTooLong
	}
	n, err := s.source.Read(p[:min(len(p), 64<<10)])
	s.kept.Write(p[:n])
	return n, err
}

// drop forgets n bytes.
func (s *scanner) drop(n int) {
	s.offset += int64(n)
	s.line += bytes.Count(s.kept.Next(n), []byte("\n"))
}

// advance moves to the start of the next value, and returns its kind.
func (s *scanner) advance() jsontext.Kind {
	s.drop(int(max(s.decoder.InputOffset()-s.offset, 0)))
	kind := s.decoder.PeekKind()
	s.drop(s.kept.Len() - len(bytes.TrimLeft(s.kept.Bytes(), ", \t\r\n")))
	return kind
}

func (s *scanner) next() (Record, error) {
	kind := s.advance()
	for ; kind == ']' && s.decoder.StackDepth() == 1; kind = s.advance() {
		if _, err := s.decoder.ReadToken(); err != nil {
			return Record{Line: s.line}, s.explain(err)
		}
	}
	if kind == '[' && s.decoder.StackDepth() == 0 {
		return s.list()
	}
	if _, err := s.decoder.ReadValue(); err != nil {
		return Record{Line: s.line}, s.explain(err)
	}
	return s.record()
}

// list reads a list whole, or only its first element if that is a conversation.
func (s *scanner) list() (Record, error) {
	_, err := s.decoder.ReadToken()
	for first := true; err == nil && s.decoder.PeekKind() != ']'; first = false {
		var element jsontext.Value
		if element, err = s.decoder.ReadValue(); err == nil && first && IsConversation(gjson.ParseBytes(element)) {
			s.drop(int(s.decoder.InputOffset()-s.offset) - len(element))
			return s.record()
		}
	}
	if err == nil {
		_, err = s.decoder.ReadToken()
	}
	if err != nil {
		return Record{Line: s.line}, s.explain(err)
	}
	return s.record()
}

// record returns what the decoder has read of the kept bytes.
func (s *scanner) record() (Record, error) {
	data := string(s.kept.Bytes()[:s.decoder.InputOffset()-s.offset])
	record := Record{Line: s.line, JSON: gjson.Parse(data)}
	switch {
	case len(data) > MaxRecord:
		return record, errTooLong
	case !utf8.ValidString(data):
		return record, errNotText
	}
	return record, nil
}

var errNotText = errors.New("not UTF-8 text; save the file as UTF-8, uncompressed")

func (s *scanner) explain(err error) error {
	syntax, broken := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errTooLong):
		return errTooLong
	case !broken:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("broken JSON: what starts here is never closed")
	}
	at := min(max(int(syntax.ByteOffset-s.offset), 0), s.kept.Len())
	near := string(s.kept.Bytes()[at:min(at+4, s.kept.Len())])
	if r, size := utf8.DecodeRuneInString(near); r == utf8.RuneError && size == 1 || strings.Contains(near, "\x00") {
		return errNotText
	}
	return fmt.Errorf("broken JSON: on line %d, %w (JSON has no code fences, comments, trailing commas or NaN)", s.line+bytes.Count(s.kept.Bytes()[:at], []byte("\n")), syntax.Err)
}
