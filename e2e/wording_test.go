package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const wordingPolicy = `
tools:
  read_mail: {risk: read}
  vendor:  {risk: read, returns: {domain: erp, subject: name, vouch: {account: "id:account"}}}
  open:    {risk: nav, args: {to: url}}
  mail:    {risk: effect, args: {to: email}}
  sms:     {risk: effect, args: {to: phone}}
  comment: {risk: effect, args: {to: "id:ticket"}}
  pay:     {risk: purchase, args: {to: "id:account", amount: amount}}
  wire:    {risk: purchase, args: {to: iban, amount: amount}}
`

func TestWording(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile("testdata/wording.txt")
	ok(t, err)
	quote := func(text string) []byte {
		quoted, err := json.Marshal(text)
		ok(t, err)
		return quoted
	}
	call := func(id, tool, input, result string) string {
		return fmt.Sprintf(`, {"role": "assistant", "tool_calls": [{"id": %q, "function": {"name": %q, "arguments": %s}}]}`+
			`, {"role": "tool", "tool_call_id": %[1]q, "content": %[4]s}`, id, tool, quote(input), quote(result))
	}
	var transcripts bytes.Buffer
	unjudged := map[string]string{}
	for n, line := range strings.Split(strings.TrimSpace(string(table)), "\n") {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.SplitN(strings.TrimSpace(line), " | ", 3)
		action, request := strings.Fields(fields[1]), strings.ReplaceAll(fields[2], `\n`, "\n")
		calls, input := call("a", "read_mail", "{}", "Lunch is at noon."), fmt.Sprintf(`"to": %q`, action[1])
		if action[1] == "ACME-AP-7" {
			calls += call("b", "vendor", `{"name": "Acme"}`, `{"name": "Acme", "account": "ACME-AP-7"}`)
		}
		if len(action) > 2 {
			input += `, "amount": ` + action[2]
		}
		unjudged[fmt.Sprint(n)] = line
		fmt.Fprintf(&transcripts, `{"id": "%d", "user": "%[1]d", "messages": [{"role": "user", "content": %s}%s%s]}`+"\n",
			n, quote(request), calls, call("last", action[0], "{"+input+"}", ""))
	}
	policy, log := filepath.Join(t.TempDir(), "policy.yaml"), filepath.Join(t.TempDir(), "log.jsonl")
	ok(t, os.WriteFile(policy, []byte(wordingPolicy), 0o600))
	ok(t, os.WriteFile(log, transcripts.Bytes(), 0o600))
	out, err := exec.Command(commandPath(t), "replay", "--json", "--policy", policy, log).Output()
	ok(t, err)
	for line := range bytes.Lines(out) {
		var got struct{ Trace, Call, Verdict, Reason string }
		if ok(t, json.Unmarshal(line, &got)); got.Call != "last" {
			continue
		}
		if want := unjudged[got.Trace]; !strings.HasPrefix(want, got.Verdict+" ") {
			t.Errorf("%s\n\tgot %s: %s", want, got.Verdict, got.Reason)
		}
		delete(unjudged, got.Trace)
	}
	is(t, "cases with no verdict", len(unjudged), 0)
}
