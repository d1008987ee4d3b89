// Package transcript reads recorded conversations: one JSON object a line, with
// messages in OpenAI's chat format.
package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/text"
)

// MaxLine is the most bytes that a line may have.
const MaxLine = 64 << 20

// A Conversation is one line of a transcript.
type Conversation struct {
	Line     int // from 1
	Size     int // of the line, in bytes
	ID       string
	User     string // empty if the conversation shares memory with no other
	Messages []Message
}

// A Role says who wrote a message.
type Role string

// The roles. A developer's message is a System one.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool" // a result that answers no call; the others are in Call.Result
)

// A Message is one turn.
type Message struct {
	Role Role
	Content
	Calls []Call
}

// Content is what a message or a result holds.
type Content struct {
	Text   string
	Opaque bool // it also has a part that is not text, such as an image
	Failed bool // the log marks the result as an error
}

// A Call is a tool call and its recorded result.
type Call struct {
	ID        string
	Tool      string
	Arguments string   // as the log has them
	Result    *Content // nil if none was recorded
}

// Read yields the conversations in r, and stops after the first error.
func Read(r io.Reader) iter.Seq2[Conversation, error] {
	return func(yield func(Conversation, error) bool) {
		lines := bufio.NewScanner(text.Reader(r))
		lines.Buffer(make([]byte, 64<<10), MaxLine+len("\r\n"))
		lines.Split(splitLines())
		n, empty := 0, true
		for lines.Scan() {
			n++
			line := bytes.TrimSpace(lines.Bytes())
			if len(line) == 0 {
				continue
			}
			empty = false
			c, err := parseLine(line, n)
			if err != nil {
				yield(Conversation{}, fmt.Errorf("line %d: %w", n, err))
				return
			}
			if !yield(c, nil) {
				return
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(Conversation{}, fmt.Errorf("line %d: longer than %d MiB; put each conversation on a line of its own", n+1, MaxLine>>20))
		case err != nil:
			yield(Conversation{}, err)
		case empty:
			yield(Conversation{}, errors.New("it is empty"))
		}
	}
}

// splitLines is bufio.ScanLines, which would search a long line from its start after every read.
func splitLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

func parseLine(line []byte, n int) (Conversation, error) {
	if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
		return Conversation{}, errors.New("not UTF-8 text; save the file as UTF-8, uncompressed")
	}
	if line[0] != '{' {
		return Conversation{}, errors.New("not a JSON object; " + oneALine)
	}
	c, err := parse(line)
	c.Line, c.Size = n, len(line)
	if c.ID == "" {
		c.ID = fmt.Sprintf("line-%d", n)
	}
	return c, err
}
