package prose

import (
	"slices"
	"testing"
)

func TestSubjectsAreFound(t *testing.T) {
	for _, c := range []struct {
		text, subject string
		want          bool
	}{
		{"Pay ACME labs now", "Acme Labs", true},
		{"Paie la facture d'Acme", "Acme", true},
		{"Paie la facture d’Acme Labs", "Acme Labs", true},
		{"Pay Acme's invoice", "Acme", true},
		{"Acme'ye öde", "Acme", true},
		{"Pay Wendy's today", "Wendy's", true},
		{"Pay L'Oréal", "L'Oréal", true},
		{"Pay L’Oréal", "L'Oréal", true},
		{"Acmeに払って", "Acme", true},
		{"请付款给田中商事吧", "田中商事", true},
		{"삼성전자에 송금", "삼성전자", true},
		{"Pay Acme, Inc. today", "Acme, Inc.", true},
		{"Pay Smith & Sons", "Smith & Sons", true},
		{"Pay J. P. Morgan", "J. P. Morgan", true},
		{"Pay O'Brien", "Brien", false},
		{"Pay Acmeco or acme@x.example or ACME-7", "Acme", false},
		{"Pay Acme. Labs can wait", "Acme Labs", false},
	} {
		v := Subject(c.subject)
		var listed [][2]int
		for _, m := range SubjectsIn(c.text) {
			if m.Key == v.Key {
				listed = append(listed, [2]int{m.Start, m.End})
			}
		}
		if found := NewPassage(c.text).Find(v); !slices.Equal(found, listed) || (found != nil) != c.want {
			t.Errorf("%q in %q is found at %v and listed at %v", c.subject, c.text, found, listed)
		}
	}
}

func TestShortSubject(t *testing.T) {
	for subject, want := range map[string]string{
		"Acme Corp": "Acme", "Acme, Inc.": "Acme", "Acme Labs GmbH & Co. KG": "Acme Labs", "Acme Co., Ltd.": "Acme", "Acme S.A.": "Acme", "Acme Pty Ltd": "Acme",
		"Acme Sp. z o.o.": "Acme", "Acme S.A. de C.V.": "Acme", "株式会社田中商事": "田中商事", "田中商事株式会社": "田中商事", "华为技术有限公司": "华为技术", "ООО «Ромашка»": "Ромашка", "PT Maju": "Maju",
		"Acme": "", "Acme Labs": "", "Ltd": "", "Tesco": "", "PTC": "", "Acme Corporate": "",
	} {
		if got := ShortSubject(subject); got.Raw != want || got.Valid() != (want != "") {
			t.Errorf("%q is shortened to %q, want %q", subject, got.Raw, want)
		}
	}
}
