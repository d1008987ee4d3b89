package prose

import (
	"strings"
	"testing"

	"github.com/colorfast/colorfast/provenance"
)

// spell writes sums as "1200 USD", with a ? for one that cannot be read.
func spell(sums []Sum) string {
	var all []string
	for _, s := range sums {
		if s.Value == "" {
			s.Value = "?"
		}
		all = append(all, strings.TrimSpace(s.Value+" "+s.Currency))
	}
	return strings.Join(all, ", ")
}

func TestAmounts(t *testing.T) {
	for text, want := range map[string]string{
		"Pay $5 and $6 for 77, then $5":     "5 USD, 6 USD, 5 USD",
		"Pay 500, yes 500.00":               "500, 500",
		"Pay ACME-7 $500":                   "500 USD",
		"Pay ACME-7 USD 500":                "500 USD",
		"Pay 5501234567 $500":               "500 USD",
		"$1.5k, $2 million, $5 Million":     "1500 USD, 2000000 USD, 5000000 USD",
		"£2m or €1.2bn or 5k USD or 3 k€":   "2000000 GBP, 1200000000 EUR, 5000 USD, 3000 EUR",
		"Pay Bob 5k, and run 5m":            "5000",
		"$2 million 500 thousand":           "2500000 USD",
		"$2 million 3 times":                "2000000 USD",
		"$5k and 500 euros":                 "5000 USD, 500 EUR",
		"$5k and 500 to Bob":                "? USD",
		"5 mil e 500 reais":                 "5500 BRL",
		"$1.250 million":                    "1250000 USD",
		"$2 and a half million":             "? USD",
		"$5 to 10 million":                  "? USD",
		"Pay $1, 200 to Bob":                "? USD",
		"Pay $50, 200 euros and $7":         "50 USD, 200 EUR, 7 USD",
		"$5-10k":                            "? USD",
		"$500 M. Dupont":                    "? USD",
		"$5 mil for the house":              "? USD",
		"$500 B-7":                          "500 USD",
		"$500 mm@x.example":                 "500 USD",
		"$1,200/month, $30/mo. or 9 €/Jahr": "1200 USD, 30 USD, 9 EUR",
		"50 cents":                          "0.5 USD",
		"5 dollars and 50 cents":            "5.5 USD",
		"$5 and 5 cents":                    "5.05 USD",
		"12€50":                             "12.5 EUR",
		"$.50":                              "0.5 USD",
		"US$ 40, A$50, C$ 60, $70 CAD":      "40 USD, 50 AUD, 60 CAD, 70 CAD",
		"500 Canadian dollars, 20 bucks":    "500 CAD, 20 USD",
		"$500 dollars":                      "500 USD",
		"500EUR, EUR90, 12 eur, 7 PLN":      "500 EUR, 90 EUR, 12 EUR, 7 PLN",
		"-$5 and $-6":                       "-5 USD, -6 USD",
		"$1.200":                            "? USD",
		"1.200,- € oder 1.200,50 Euro":      "1200 EUR, 1200.5 EUR",
		"1,5 Mio. € oder 3 Millionen Euro":  "1500000 EUR, 3000000 EUR",
		"CHF 1'200.– oder Fr. 50.-":         "1200 CHF, 50 CHF",
		"Paie 1 200 € et 1 250,50 euros":    "1200 EUR, 1250.5 EUR",
		"2 millions de dollars":             "2000000 USD",
		"1,2 million d'euros":               "1200000 EUR",
		"Pague R$ 1.200 e R$1.200,50":       "1200 BRL, 1200.5 BRL",
		"Pague 5 mil reais":                 "5000 BRL",
		"Paga 2 millones y medio de pesos":  "? MXN",
		"Betala 1 200 kr, kr. 50 och 9kr":   "1200 SEK, 50 SEK, 9 SEK",
		"Zapłać 1 200 zł i 5 tys. zł":       "1200 PLN, 5000 PLN",
		"Переведи 5 тыс. руб. и 1 200 ₽":    "5000 RUB, 1200 RUB",
		"1.200 TL ve 5 bin lira öde":        "1200 TRY, 5000 TRY",
		"₹900/-, Rs. 1,20,000, Rs.50":       "900 INR, 120000 INR, 50 INR",
		"₹2 lakh 50 thousand, ५०० रुपये":    "250000 INR, 500 INR",
		"ادفع ١٢٠٠ ريال و ٥ آلاف درهم":      "1200 SAR, 5000 AED",
		"Rp 1.200.000 dan Rp5 juta":         "1200000 IDR, 5000000 IDR",
		"Acmeに12万円払って":                      "120000 JPY",
		"Acmeに１２００円、１，５００円":                 "1200 JPY, 1500 JPY",
		"ACME-7に3万5000円を":                   "35000 JPY",
		"1億2000万円、2千5百万円、1,200万円、1.5万円": "120000000 JPY, 25000000 JPY, 12000000 JPY, 15000 JPY",
		"三万5000円、3万五千円":                 "? JPY, ? JPY",
		"¥1,200":                        "1200 JPY",
		"付3万5块":                         "? CNY",
		"付500元给他，再付2万美元":                "500 CNY, 20000 USD",
		"付3元5角":                         "? CNY",
		"1억 2천만 원, 5만원을":                "120000000 KRW, 50000 KRW",

		"Pay for March 2027 on June 13, 14 May or May 5, 2028": "",
		"up 10% or 12 %, at 10:30 or 3 pm on 2024-01-02, #12":  "",
		"Pay invoice 98000":     "",
		"2027年3月5日に500払って":      "500",
		"Pay Acme 2000 in June": "2000",
	} {
		if got := spell(Amounts(text)); got != want {
			t.Errorf("%q has the amounts %q, want %q", text, got, want)
		}
		for _, sum := range Amounts(text) {
			if v := ParseNumber(provenance.Amount, sum.Value); sum.Value != "" && (!names(text, v) || !resembles(text, v)) {
				t.Errorf("%q does not name %s", text, sum.Value)
			}
		}
	}
}

func TestAmountArguments(t *testing.T) {
	for text, want := range map[string]Key{
		"1200": "a1200", "12.50": "a12.5", "0.5": "a0.5", "-3": "a-3", "$12.50": "a12.5 USD", "12.50 EUR": "a12.5 EUR", "usd 5": "a5 USD", "¥500": "a500 ¥",
		"12,50": "", "1,200": "", "1200,000": "", "1 200": "", "1.200": "", "1.200 €": "", "$5k": "", "5 million": "", "50 cents": "", "1e3": "", "012": "",
		"１２": "", "$5/month": "", "5 or so": "", " 5": "", "5.": "", "$5 €": "", "5,-": "",
	} {
		if got := ParseArgument(provenance.Amount, text).Key; got != want {
			t.Errorf("the argument %q reads as %q, want %q", text, got, want)
		}
	}
	if got := Parse(provenance.Amount, "R$ 1.200,50").Sum(); got != (Sum{"1200.5", "r$", "BRL"}) {
		t.Errorf("a fact reads as %v", got)
	}
}

func TestMinorUnits(t *testing.T) {
	for _, c := range []struct {
		literal, code string
		want          Key
	}{{"1250", "usd", "a12.5"}, {"1250", "JPY", "a1250"}, {"1250", "KWD", "a1.25"}, {"1250", "HUF", "a12.5"}, {"125e1", "EUR", "a12.5"}, {"12.5", "USD", ""}} {
		if got := FromMinor(ParseNumber(provenance.Cents, c.literal), c.code).Key; got != c.want {
			t.Errorf("%s minor units of %s are %q, want %q", c.literal, c.code, got, c.want)
		}
	}
	for text, want := range map[string]bool{"usd": true, "EUR": true, "ZWG": true, "dollars": false, "ABC": false, "XXX": false, "D E": false} {
		if Parse(provenance.Currency, text).Valid() != want {
			t.Errorf("%q is a currency: %t", text, !want)
		}
	}
}
