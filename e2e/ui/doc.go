// Package ui tests `usher ui` in a real Chromium, against a real API server. `make test-ui` runs it.
package ui
