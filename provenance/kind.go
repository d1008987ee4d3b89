package provenance

import "github.com/colorfast/colorfast/internal/prose"

// A Kind says how a value is read and compared. Besides the constants there are
// "id:NAME", compared exactly, and "name:NAME", compared in any letter case.
type Kind = prose.Kind

// The kinds that take no name.
const (
	Email    = prose.Email
	URL      = prose.URL
	IBAN     = prose.IBAN
	Phone    = prose.Phone
	Amount   = prose.Amount
	Cents    = prose.Cents
	Currency = prose.Currency
	Path     = prose.Path
	Text     = prose.Text
	Free     = prose.Free // the only kind that is not guarded
)

// Visible returns text as one line that is safe to print.
func Visible(text string) string { return prose.Visible(text) }
