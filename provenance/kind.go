package provenance

import (
	"fmt"
	"strings"
)

// A Kind says how a value is read and compared. Besides the constants there are
// "id:NAME", compared exactly, and "name:NAME", compared in any letter case.
type Kind string

// The kinds that take no name.
const (
	Email    Kind = "email"
	URL      Kind = "url"
	IBAN     Kind = "iban"
	Phone    Kind = "phone"
	Amount   Kind = "amount"
	Cents    Kind = "cents"    // an amount in its currency's minor unit
	Currency Kind = "currency" // an ISO 4217 code
	Path     Kind = "path"
	Text     Kind = "text"
	Free     Kind = "free" // the only kind that is not guarded
)

// Check returns an error if k is not a kind.
func (k Kind) Check() error {
	switch k {
	case Email, URL, IBAN, Phone, Amount, Cents, Currency, Path, Text, Free:
		return nil
	}
	if family, name, _ := strings.Cut(string(k), ":"); (family == "id" || family == "name") && name != "" {
		return nil
	}
	return fmt.Errorf("unknown kind %q: use email, url, iban, phone, amount, cents, currency, path, id:NAME, name:NAME, text or free", string(k))
}
