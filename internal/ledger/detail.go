package ledger

import (
	"bytes"
	"encoding/base64"
	"uuid"
)

// A Detail is stored as JSON in which single bytes that JSON text never holds stand for common
// phrases, for a Key in base64, and for a UUID. That halves it at next to no cost.
const (
	keyCode  = 0xc0 // before the 16 bytes of a Key that stood in quotes
	uuidCode = 0xc1 // before the 16 bytes of a UUID that stood in quotes
)

// phrases are part of the format. Each begins with a quote, a brace or a backslash.
var phrases = [256]string{
	0x01: `{"scope":"`, 0x02: `","conv":"`, 0x03: `","source":"`, 0x04: `","domain":"`, 0x05: `","via":"`,
	0x06: `","step":"`, 0x07: `","point":`, 0x08: `","source":"user","step":"request`, 0x09: `","step":"result"}`,
	0x0a: `","step":"derived`, 0x0b: `","step":"stored`, 0x0c: `","source":"agent`, 0x0d: `"role":"user","digest":`,
	0x0e: `"role":"assistant","digest":`, 0x0f: `","digest":`, 0x10: `"names":[`, 0x11: `"vouching":true`,
	0x12: `"subject":"`, 0x13: `","kind":"`, 0x14: `","value":"`, 0x15: `","expires":`, 0x16: `"tool":"`,
	0x17: `","tool":"`, 0x18: `","input":"`, 0x19: `","risk":"`, 0x1a: `","outcome":"`, 0x1b: `","reason":"`,
	0x1c: `","risk":"read","outcome":"allow","reason":"it only reads`,
	0x1d: `","outcome":"allow","reason":"trusted sources vouch for its values`,
	0x1e: `","outcome":"allow","reason":"the run is clean`, 0x1f: `","risk":"effect`,
	0xf5: `","risk":"purchase`, 0xf6: `"findings":[`, 0xf7: `"values":[`, 0xf8: `{"arg":"`, 0xf9: `","problem":"`,
	0xfa: `"digest":`, 0xfb: `\":\"`, 0xfc: `\",\"`, 0xfd: `","request":`, 0xfe: `"orders":true}`,
	0xff: `","step":"outcome","input":"The tool returned.`,
}

// phraseCodes lists the codes of the phrases by their fourth byte.
var phraseCodes = func() (codes [256][]byte) {
	for code, phrase := range phrases {
		if phrase != "" {
			codes[phrase[3]] = append(codes[phrase[3]], byte(code))
		}
	}
	return codes
}()

// appendPacked appends the stored form of compact JSON.
func appendPacked(b, text []byte) []byte {
	for {
		plain := bytes.IndexAny(text, `{"\`)
		if plain < 0 || len(text)-plain < 4 {
			return append(b, text...)
		}
		b, text = append(b, text[:plain]...), text[plain:]
		code, n := text[0], 1
		for _, c := range phraseCodes[text[3]] {
			if p := phrases[c]; len(p) > n && len(p) <= len(text) && string(text[:len(p)]) == p {
				code, n = c, len(p)
			}
		}
		var value Key
		if n == 1 {
			code, value, n = quotedValue(text)
		}
		if b, text = append(b, code), text[n:]; code == keyCode || code == uuidCode {
			b = append(b, value[:]...)
		}
	}
}

// quotedValue returns the Key or UUID that text begins with and its length, or else the first byte.
func quotedValue(text []byte) (code byte, value Key, n int) {
	var buf [40]byte
	if len(text) >= 26 && text[24] == '=' {
		_, _ = base64.StdEncoding.Decode(buf[:], text[1:25]) // what fails does not read back the same
		code, value = keyCode, Key(buf[:])
	} else if len(text) >= 38 && text[9] == '-' {
		var id uuid.UUID
		_ = id.UnmarshalText(text[1:37])
		code, value = uuidCode, Key(id)
	}
	if code != 0 {
		if again := appendValue(buf[:0], code, value); bytes.HasPrefix(text, again) {
			return code, value, len(again)
		}
	}
	return text[0], Key{}, 1
}

func appendValue(text []byte, code byte, value Key) []byte {
	if text = append(text, '"'); code == keyCode {
		return append(base64.StdEncoding.AppendEncode(text, value[:]), '"')
	}
	return append(append(text, uuid.UUID(value).String()...), '"')
}

// appendUnpacked undoes appendPacked. Plain JSON, as format 1 stored it, passes unchanged.
func appendUnpacked(text, b []byte) []byte {
	for i := 0; i < len(b); i++ {
		switch c := b[i]; {
		case phrases[c] != "":
			text = append(text, phrases[c]...)
		case (c == keyCode || c == uuidCode) && i+len(Key{}) < len(b):
			text = appendValue(text, c, Key(b[i+1:]))
			i += len(Key{})
		default:
			text = append(text, c)
		}
	}
	return text
}
