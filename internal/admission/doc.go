// Package admission holds the folders that serve admission reviews: the table of routes, the HTTP handler that they
// share, and what each of Usher's kinds does on a create or an update. The rules themselves are in pkg/mutate and pkg/validate.
package admission
