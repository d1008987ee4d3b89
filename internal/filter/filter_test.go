package filter_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/backendtest"
	"github.com/colorfast/colorfast/internal/filter"
)

func selected(f *filter.Filter) (numbers []int) {
	for n, p := range backendtest.FilterPoints() {
		if f.Match(p.ID, p.Text, string(p.Metadata)) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func TestMatch(t *testing.T) {
	for _, c := range backendtest.FilterCases() {
		for _, text := range []string{c.Filter, "\ufeff\r\n" + c.Filter + "\r\n"} {
			f, err := filter.Parse([]byte(text))
			if got := selected(f); err != nil || !slices.Equal(got, c.Want) {
				t.Errorf("%s selects %v, %v; want %v", text, got, err, c.Want)
			}
		}
	}
}

func TestNoFilter(t *testing.T) {
	for _, text := range []string{"", " \n", "null"} {
		if f, err := filter.Parse([]byte(text)); f != nil || err != nil {
			t.Errorf("%q gives %v, %v", text, f, err)
		}
	}
}

func must(condition string) string { return `{"must":[` + condition + `]}` }

var mistakes = map[string]string{
	`{"city":"Paris"}`:                  `filter has the unknown or unsupported part "city"`,
	`{"Must":[]}`:                       `"Must"`,
	`{"key":"a","match":{"value":1}}`:   `"key"`,
	`[]`:                                "filter must be an object",
	`"{}"`:                              "filter must be an object",
	`{"must":[`:                         "not JSON",
	`{} {}`:                             "text follows",
	`{"must":[],"must":[]}`:             "duplicate",
	"{\"\xff\":1}":                      "UTF-8",
	`{"must":3}`:                        "filter.must must be a list",
	`{"min_should":{"min_count":1}}`:    "min_should.conditions must list",
	`{"min_should":{"conditions":{}}}`:  "min_should.min_count must be",
	must(`null`):                        "filter.must[0] must be an object",
	must(`{"key":"a"}`):                 "exactly one test",
	must(`{"match":{"value":1}}`):       `"match"`,
	must(`{"has_vector":"v"}`):          `"has_vector"`,
	must(`{"has_id":["seven"]}`):        "has_id[0] must be a UUID",
	must(`{"has_id":[-1]}`):             "has_id[0] must be a UUID",
	must(`{"has_id":[1],"must":[]}`):    `"has_id"`,
	must(`{"is_empty":"a"}`):            "is_empty must be an object",
	must(`{"is_null":{"key":"a b"}}`):   "double quotes",
	must(`{"is_null":{"key":""}}`):      "must be a path",
	must(`{"is_null":{"key":"a..b"}}`):  "must be a path",
	must(`{"is_null":{"key":7}}`):       "key must be a string",
	must(`{"nested":{"key":"a"}}`):      "nested.filter must be an object",
	must(`{"key":"a","match":{}}`):      "exactly one test",
	must(`{"key":"a","geo_polygon":1}`): `"geo_polygon"`,

	must(`{},{"key":"a","match":{"value":1,"fuzzy":true}}`):                  `filter.must[1].match has the unknown or unsupported part "fuzzy"`,
	must(`{"key":"a","match":{"value":null}}`):                               "exactly one test",
	must(`{"key":"a","match":{"value":1.5}}`):                                "with range",
	must(`{"key":"a","match":{"any":["a",1]}}`):                              "any[1] must be of the same type",
	must(`{"key":"a","match":{"any":"a"}}`):                                  "must be a list",
	must(`{"key":"a","match":{"value":1},"range":{"gt":0}}`):                 "[match range]",
	must(`{"key":"a","range":{"from":1}}`):                                   `"from"`,
	must(`{"key":"a","range":{"gt":1e999}}`):                                 "gt must be a number",
	must(`{"key":"a","range":{"gt":1,"lt":"2030-01-01"}}`):                   "gt must be a time",
	must(`{"key":"a","values_count":{"gt":-1}}`):                             "whole number",
	must(`{"key":"a","geo_radius":{"center":{"lat":91,"lon":0}}}`):           "lat within",
	must(`{"nested":{"key":"a","filter":{"must":[{"has_id":[1]}]}}}`):        "inside nested",
	must(`{"must_not":[{"is_empty":{"key":"colorfast_scope"}}]}`):            "reserved",
	must(`{"key":"\u0063olorfast_shelf","match":{"value":"retired"}}`):       "reserved",
	must(`{"is_null":{"key":"` + strings.Repeat("a", api.MaxName+1) + `"}}`): "longer than",
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range mistakes {
		f, err := filter.Parse([]byte(text))
		if f != nil || !errors.Is(err, api.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: got %v, want %q", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, sized := range map[string]func(over int) string{
		"nesting": func(over int) string {
			n := api.MaxNesting - 1 + over
			return strings.Repeat(`{"must":`, n) + "{}" + strings.Repeat("}", n)
		},
		"conditions": func(over int) string { return must(strings.Repeat("{},", filter.MaxConditions-1+over) + "{}") },
		"bytes":      func(over int) string { return "{}" + strings.Repeat(" ", api.MaxText-2+over) },
	} {
		if _, err := filter.Parse([]byte(sized(0))); err != nil {
			t.Errorf("%s at the limit: %v", name, err)
		}
		if _, err := filter.Parse([]byte(sized(1))); !errors.Is(err, api.ErrTooLarge) {
			t.Errorf("%s past the limit: %v", name, err)
		}
	}
}

// A filter is refused with one of two errors, or it and its negation divide the points.
func FuzzParse(f *testing.F) {
	for _, c := range backendtest.FilterCases() {
		f.Add(c.Filter, `{"v":[1,"red",{"a":null}]}`)
	}
	for text := range mistakes {
		f.Add(text, `{"a":[`)
	}
	f.Fuzz(func(t *testing.T, text, metadata string) {
		parsed, err := filter.Parse([]byte(text))
		if err != nil && !errors.Is(err, api.ErrInvalid) && !errors.Is(err, api.ErrTooLarge) {
			t.Fatal(err)
		}
		negated, err := filter.Parse([]byte(`{"must_not":[` + text + `]}`))
		if parsed == nil || err != nil {
			return
		}
		if parsed.Match("1", "text", metadata) == negated.Match("1", "text", metadata) ||
			len(selected(parsed))+len(selected(negated)) != len(backendtest.FilterPoints()) {
			t.Errorf("%s agrees with its negation", text)
		}
	})
}
