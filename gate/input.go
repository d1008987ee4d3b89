package gate

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/colorfast/colorfast/provenance"
)

// oddKey names an argument whose key is itself a value, and so may not be repeated in a reason.
const oddKey = "(unlisted key)"

// maxPaths bounds Call.Used and Call.Unlisted.
const maxPaths = 256

// A place is where in the input a value stands.
type place struct {
	name    string
	kind    provenance.Kind // empty while the path only leads to listed keys
	choices []string
	path    *argPath // nil once no listed key lies deeper
	respelt bool     // some key on the way is not in the policy's letter case
}

type reader struct {
	jsontext.Decoder
	buffer bytes.Buffer
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func (c *Call) readObject() error {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	r.buffer.Reset()
	r.buffer.WriteString(c.Input)
	r.Reset(&r.buffer, jsontext.AllowDuplicateNames(true)) // found below, in any letter case
	room := new(struct {                                   // for the usual call
		args [2]Arg
		used [2]string
	})
	c.Args, c.Used = room.args[:0], room.used[:0]
	err := c.read(&r.Decoder, place{path: c.rule.args})
	var syntax *jsontext.SyntacticError
	switch {
	case errors.As(err, &syntax):
		return fmt.Errorf("the input is broken JSON, at byte %d", syntax.ByteOffset)
	case err == nil && r.InputOffset() < int64(len(c.Input)):
		return fmt.Errorf("the input goes on after its JSON object, at byte %d", r.InputOffset())
	}
	return err
}

// read takes one JSON value.
func (c *Call) read(d *jsontext.Decoder, at place) error {
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	open := token.Kind()
	switch {
	case open == 'n':
		return nil
	case open != '{' && open != '[':
		return c.add(at, token.String(), open == '0')
	case d.StackDepth() > MaxNesting:
		return fmt.Errorf("the input is nested over %d deep", MaxNesting)
	}
	var keys tally
	for d.PeekKind() != open+2 { // } follows { by two, as ] does [
		member := at
		if open == '{' {
			if token, err = d.ReadToken(); err != nil {
				return err
			}
			key := token.String()
			if keys.add(foldName(key), 1) > 1 {
				return errors.New("the input has the same key twice")
			}
			if member, err = c.enter(at, key); err != nil {
				return err
			}
		}
		if err := c.read(d, member); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// enter returns the place under a key, and takes the key as a value where it could carry one.
func (c *Call) enter(at place, key string) (place, error) {
	next, exact := at.path.under(key)
	respelt := at.respelt || !exact
	switch {
	case next != nil && (next.kind != provenance.Free || !respelt):
		if strings.HasSuffix(next.path, "*") {
			c.others = append(c.others, key)
		}
		if next.kind == "" && at.kind == "" {
			return place{name: next.path, path: next, respelt: respelt}, nil
		}
		if next.kind == "" { // what is not listed under it keeps the outer kind
			return place{at.name, at.kind, at.choices, next, respelt}, nil
		}
		c.Used = addPath(c.Used, next.path)
		return place{next.path, next.kind, next.choices, next, respelt}, nil
	case at.kind == provenance.Free:
		at.path = nil
		return at, c.add(at, key, false)
	case at.kind != "":
		at.path = nil
		return at, c.add(place{name: at.name}, key, false)
	case strings.ContainsFunc(key, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }):
		c.Unlisted = addPath(c.Unlisted, joinPath(at.name, key))
		at = place{name: joinPath(at.name, oddKey), kind: provenance.Text}
		return at, c.add(at, key, false)
	}
	at = place{name: joinPath(at.name, key), kind: provenance.Text}
	c.Unlisted, c.others = addPath(c.Unlisted, at.name), append(c.others, key)
	return at, nil
}

func addPath(paths []string, path string) []string {
	if len(paths) == maxPaths || slices.Contains(paths, path) {
		return paths
	}
	return append(paths, path)
}
