// Package pb is the code generated from colorfast.proto.
package pb

// Version is the protocol's version. Raise it with every released change to
// colorfast.proto: a field that one side ignores could be one that taints a run.
const Version = 1

//go:generate go run github.com/bufbuild/buf/cmd/buf@v1.59.0 generate
