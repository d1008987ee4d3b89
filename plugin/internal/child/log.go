package child

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/rs/zerolog"
)

const (
	maxLine = 1 << 20 // a longer line is passed on in pieces, as plain text
	maxSaid = 500
)

// A logWriter passes what a plugin prints to the host's logger. A zerolog line
// keeps its level and fields. Any other, such as a panic's, is an error.
type logWriter struct {
	log   zerolog.Logger
	line  []byte
	plain []byte // the start of all that was not a zerolog line
}

func (w *logWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part...)
		if part[len(part)-1] == '\n' || len(w.line) > maxLine {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *logWriter) flush() {
	if line := bytes.TrimSpace(w.line); len(line) > 0 && !w.forward(line) {
		w.log.Error().Bytes("text", line).Msg("plugin output")
		if len(w.plain) < maxSaid {
			w.plain = append(w.plain, w.line...)
		}
	}
	w.line = w.line[:0]
}

// forward logs a zerolog line again, and reports whether it was one.
func (w *logWriter) forward(line []byte) bool {
	var head struct {
		Level   *zerolog.Level
		Message string
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(line, &head) != nil || head.Level == nil || json.Unmarshal(line, &fields) != nil {
		return false
	}
	event := w.log.WithLevel(*head.Level) // which never exits or panics
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key != "level" && key != "message" && key != "time" {
			event = event.RawJSON(key, fields[key])
		}
	}
	event.Msg(head.Message)
	return true
}

// said quotes a dead plugin's plain output, for an error message.
func (w *logWriter) said() string {
	if len(w.plain) == 0 {
		return ""
	}
	return fmt.Sprintf(", after it printed %.*q", maxSaid, bytes.TrimSpace(w.plain))
}

// lowestLevel returns the lowest level that log shows, so that the plugin writes no line in vain.
func lowestLevel(log zerolog.Logger) zerolog.Level {
	log = log.Sample(nil)
	for level := zerolog.TraceLevel; level <= zerolog.PanicLevel; level++ {
		if log.WithLevel(level).Enabled() {
			return level
		}
	}
	return zerolog.Disabled
}
