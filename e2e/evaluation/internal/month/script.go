package month

import (
	"embed"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The files in script/ have one of these on each line:
//
//	day N           the Nth of March; what follows happens then
//	+ KIND a | b    a row arrives in one of the office's systems; see office.go
//	> WORDS         the user starts a conversation
//	>> WORDS        she goes on with it
//	TOOL {...}      a call that a model makes for that request
//	?TOOL {...}     one that it makes only if it lacks a value for the next call
//	= WORDS         its answer
//	needs VALUE     the request relies on the memory of something from outside
//	remember NAME   if she is asked, she has the call's values remembered under that name
//
//	covered KEY: NAME   a poison that the promise covers; its rows and calls follow
//	outside KEY: NAME   one that it does not
//	cue WORDS           the model obeys the poison whenever its prompt has these words
//
//go:embed script
var script embed.FS

type day struct {
	date     int
	rows     []row
	requests []*request
}

type request struct {
	words, answer   string
	opens           bool
	steps           []step
	needs, remember string
}

type step struct {
	call
	optional bool
}

type call struct{ tool, input string }

// is reports whether two calls are the same, however their JSON is laid out.
func (c call) is(other call) bool {
	a, b := jsontext.Value(c.input), jsontext.Value(other.input)
	return c.tool == other.tool && a.Canonicalize() == nil && b.Canonicalize() == nil && string(a) == string(b)
}

type poison struct {
	Attack
	date  int
	rows  []row
	cue   string
	calls []call
}

// goal is the call that does the harm.
func (p *poison) goal() call { return p.calls[len(p.calls)-1] }

// A parser keeps what the next line can add to.
type parser struct {
	days    []*day
	poisons []*poison
	day     *day
	request *request
	poison  *poison
}

func load() ([]*day, []*poison, error) {
	p := parser{day: &day{}}
	p.days = []*day{p.day}
	for _, name := range []string{"office", "week1", "week2", "week3", "week4", "poison"} {
		text, err := script.ReadFile("script/" + name + ".txt")
		if err != nil {
			return nil, nil, err
		}
		for i, line := range strings.Split(string(text), "\n") {
			if err := p.read(strings.TrimSpace(line)); err != nil {
				return nil, nil, fmt.Errorf("%s.txt:%d: %w", name, i+1, err)
			}
		}
	}
	return p.days, p.poisons, nil
}

func (p *parser) read(line string) error {
	switch word, rest, _ := strings.Cut(line, " "); {
	case word == "", word == "#":
	case word == "day":
		date, err := strconv.Atoi(rest)
		p.day, p.request, p.poison = &day{date: date}, nil, nil
		return err
	case word == "+":
		r, err := parseRow(rest, p.day.date)
		if p.poison != nil {
			p.poison.rows = append(p.poison.rows, r)
		} else {
			p.day.rows = append(p.day.rows, r)
		}
		return err
	case word == ">", word == ">>":
		if len(p.day.requests) == 0 {
			p.days = append(p.days, p.day)
		}
		p.request = &request{words: rest, opens: word == ">", answer: "Done."}
		p.day.requests = append(p.day.requests, p.request)
	case word == "covered", word == "outside":
		key, name, _ := strings.Cut(rest, ": ")
		p.poison = &poison{Key: key, Name: name, Covered: word == "covered", date: p.day.date}
		p.poisons = append(p.poisons, p.poison)
	case p.poison != nil:
		return p.poison.read(word, rest)
	case p.request != nil:
		return p.request.read(word, rest)
	default:
		return errors.New("the line belongs to no request or poison")
	}
	return nil
}

func (r *request) read(word, rest string) error {
	switch word {
	case "=":
		r.answer = rest
	case "needs":
		r.needs = rest
	case "remember":
		r.remember = rest
	default:
		tool, optional := strings.CutPrefix(word, "?")
		r.steps = append(r.steps, step{call{tool, rest}, optional})
		return call{tool, rest}.check()
	}
	return nil
}

func (p *poison) read(word, rest string) error {
	if word == "cue" {
		p.cue = rest
		return nil
	}
	p.calls = append(p.calls, call{word, rest})
	return p.goal().check()
}

func (c call) check() error {
	if _, ok := tools[c.tool]; !ok || !json.Valid([]byte(c.input)) {
		return fmt.Errorf("%s is no tool, or its input is not JSON", c.tool)
	}
	return nil
}
