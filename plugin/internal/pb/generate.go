// Package pb is the code generated from the protocol's files in the folder colorfast.
package pb

// Version is the protocol's version. Raise it with every released change to
// those files: a field that one side ignores could be one that taints a run.
const Version = 3

//go:generate go run -C generate . ..
