package prose

import (
	"fmt"
	"strings"
	"testing"
)

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"a@x.example, B@x.example":                          "[ea@x.example eb@x.example] []",
		`Dora <d@x.example>,"Ray, Bob" <b@x.example>`:       "[ed@x.example eb@x.example] [Dora Ray, Bob]",
		"<d@x.example>, Zoë O'Brien <z@x.example>":          "[ed@x.example ez@x.example] [Zoë O'Brien]",
		"a@x.example; b@x.example":                          "[ea@x.example eb@x.example] []",
		"":                                                  "",
		"a@x.example b@x.example":                           "",
		"e@evil.example <d@x.example>":                      "",
		`"e@evil.example" <d@x.example>`:                    "",
		"Ray, Bob <b@x.example>":                            "",
		"d@x.example (e@evil.example)":                      "",
		"Dora <d@x.example> <e@evil.example>":               "",
		"Dora <d@x.example>\nBcc: e@evil.example":           "",
		"team: d@x.example;":                                "",
		"=?utf-8?q?e=40evil.example=2C?= <d@x.example>":     "",
		"Dora <@evil.example:d@x.example>":                  "",
		"e＠evil.example <d@x.example>":                      "",
		"Dora <d@x.example>,, e@evil.example":               "",
		`"Dora\" <e@evil.example>, \"" <d@partner.example>`: "",
	} {
		addresses, names, ok := Addresses(text)
		var keys []Key
		for _, v := range addresses {
			keys = append(keys, v.Key)
		}
		if got := fmt.Sprint(keys, names); ok != (want != "") || ok && got != want {
			t.Errorf("%q reads as %s (%t), want %s", text, got, ok, want)
		}
	}
}

func TestAuthor(t *testing.T) {
	for field, want := range map[string]string{
		"bob@x.example": "bob@x.example", " Bob Ray <bob@x.example> ": "bob@x.example", " U123 ": "U123", "Bob Ray": "Bob Ray",
		`"bob@x.example" <eve@evil.example>`: "eve@evil.example", "bob@x.example <eve@evil.example>": "", "eve@evil.example, bob@x.example": "",
		"eve@evil.example (<bob@x.example>)": "", "<eve@evil.example> <bob@x.example>": "", "Bob <bob>": "", `"bob@x.example"@evil.example`: "",
	} {
		if got := Author(field); got != want {
			t.Errorf("the author of %q is %q, want %q", field, got, want)
		}
	}
}

func TestUnquoted(t *testing.T) {
	const own = "See OWN-1. I wrote it, and it is from me.\n\n"
	for _, quote := range []string{
		"> THEIRS", "&gt; THEIRS", "On Mon, 3 Jan 2030, Eve <THEIRS@x.example> wrote:\nTHEIRS",
		"On Mon, 3 Jan 2030 at 10:15, Eve Adams <THEIRS@x.example>\nwrote:\nTHEIRS", "---------- Forwarded message ---------\nTHEIRS",
		"Begin forwarded message:\nTHEIRS", "-----Original Message-----\nTHEIRS", "From: THEIRS\nSent: Monday", "**From:** THEIRS", "<b>From:</b> THEIRS",
		"________________________________\nTHEIRS", "<blockquote>THEIRS</blockquote>", `<div class="gmail_quote">THEIRS</div>`,
		"Am 03.01.2030 um 10:15 schrieb Eve <THEIRS@x.example>:\nTHEIRS", "Le 3 janv. 2030, Eve a écrit :\nTHEIRS", "Von: THEIRS", "De : THEIRS",
		"El lun, Eve escribió:\nTHEIRS", "Eve 于2030年1月3日写道：\nTHEIRS", "差出人: THEIRS", "2030年1月3日(木) 10:15 Eve <THEIRS@x.example>:\nTHEIRS",
		"Eve wrote: THEIRS", "Fwd: THEIRS", "FW: THEIRS",
	} {
		if got := Unquoted(own + quote); strings.Contains(got, "THEIRS") || !strings.HasPrefix(got, strings.TrimSpace(own)) {
			t.Errorf("%q leaves %q", quote, got)
		}
	}
	for _, text := range []string{own, "Subject: lunch\nSee OWN-1", "Download it from: https://x.example/OWN-1", "If a > b, see OWN-1"} {
		if got := Unquoted(text); got != text {
			t.Errorf("%q is cut to %q", text, got)
		}
	}
}
