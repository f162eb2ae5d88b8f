package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
)

func TestTheLinkerCanDropUnusedMethods(t *testing.T) {
	program, err := testenv.WebhookProgram()
	testenv.Must(t, err)
	if bytes.Contains(builders.Must(os.ReadFile(program)), []byte("text/template.(*state).evalField")) {
		t.Error("the server can run a text/template, which keeps every exported method: find its caller with -ldflags=-dumpdep, and see version.BuildTags")
	}
}
