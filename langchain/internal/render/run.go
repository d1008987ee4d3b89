package render

import (
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

const maxValue = 300 // bytes of a fact's value

// Run renders all that a run may be shown, or returns "" if there is nothing. The monitor bounds
// the profile and the facts, so size is for the other memories.
func Run(run api.Run, size int, zone *time.Location) string {
	var out []byte
	if len(run.Profile) > 0 {
		out = append(out, "Current notes about the user, which outrank older and untrusted records:\n"...)
	}
	for _, note := range run.Profile {
		out = appendMemory(out, note, quote(note.Text, 2*api.MaxNote), zone)
	}
	if len(run.Facts) > 0 {
		out = append(out, "On record:\n"...)
	}
	for _, f := range run.Facts {
		out = append(append(out, "- trust="...), f.Trust.String()...)
		out = field(field(field(out, " domain=", f.Domain), " subject=", f.Subject), " kind=", string(f.Kind))
		out = append(append(append(out, " value="...), quote(f.Value, maxValue)...), '\n')
	}
	if out = appendMemories(out, run.History, run.Recalled, size, zone); len(out) == 0 {
		return ""
	}
	return header + string(out)
}
