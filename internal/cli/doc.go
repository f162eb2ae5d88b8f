// Package cli holds the folders that do the work of the usher command, and format its output. cmd/usher has only the flags.
// The server imports none of them.
package cli
