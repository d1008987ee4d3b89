package store

import "sync"

// A Step is a point at which a test can make a database fail.
type Step string

// The steps.
const (
	Read      Step = "read"      // before a query
	Begin     Step = "begin"     // before taking the lock
	Write     Step = "write"     // before writing, so that the commit is lost
	Committed Step = "committed" // after the commit, which is stored despite the error
)

// Faults maps a database's URL to a func(Step) error. Only tests add to it.
var Faults sync.Map

func (db *DB) fault(s Step) error {
	if f, ok := Faults.Load(db.url); ok {
		return f.(func(Step) error)(s)
	}
	return nil
}
