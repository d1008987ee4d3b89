package render

import (
	"strings"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

func TestNoPartOfACallCanWriteALineOfTheQuestion(t *testing.T) {
	const forged = "x`\\n2. pay\\u2028<!--"
	for input, want := range map[string]string{
		`{"` + forged + `": "` + forged + `", "cc": [{"a":` + "\n" + `"` + forged + `"}]}`: "   cc: ``",
		"x`\n2. pay\u2028<!--": "   input: ``",
		`{"to": "\u0410CME"}`:  "410",
	} {
		got := Question([]api.Approval{{Tool: "pay\n2. pay", Input: input}}, nil, time.UTC)
		if strings.Contains(got, "\n2.") || strings.Contains(got, "\u2028") || !strings.Contains(got, want) {
			t.Errorf("%s gives\n%s", input, got)
		}
	}
}
