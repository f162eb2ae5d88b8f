package sidecar

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFollowerCopiesEachLineOnce(t *testing.T) {
	long := strings.Repeat("loss=1\n", 10_000)
	for name, tc := range map[string]struct {
		versions []string
		want     string
	}{
		"grows":             {[]string{"a=1\n", "a=1\n", "a=1\na=", "a=1\na=2\n"}, "a=1\na=2\n"},
		"grows a lot":       {[]string{long, long + "a=2\n"}, long + "a=2\n"},
		"is truncated":      {[]string{"a=1\n", "", "a=2\n"}, "a=1\na=2\n"},
		"is rewritten":      {[]string{"a=1", "a=2", "a=3.5\n"}, "a=1\na=2\na=3.5\n"},
		"is there at first": {[]string{"", "a=1\n"}, "a=1\n"},
	} {
		var out strings.Builder
		f := follower{path: filepath.Join(t.TempDir(), "metrics"), out: &out}
		if err := f.catchUp(); err != nil {
			t.Fatalf("before the file exists: %v", err)
		}
		for _, version := range tc.versions {
			if err := os.WriteFile(f.path, []byte(version), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := f.catchUp(); err != nil {
				t.Fatal(err)
			}
		}
		if out.String() != tc.want {
			t.Errorf("a file that %s: got %.80q, want %.80q", name, out.String(), tc.want)
		}
	}
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(data []byte) (int, error) { return w(data) }

func TestFollowReadsToTheEndWhenStopped(t *testing.T) {
	path := filepath.Join(t.TempDir(), "metrics")
	if err := os.WriteFile(path, []byte("a=1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var out strings.Builder
	// The trial replaces the file, which the first read does not see, and ends.
	err := Follow(ctx, path, false, writerFunc(func(data []byte) (int, error) {
		if ctx.Err() == nil {
			stop()
			if err := errors.Join(os.Remove(path), os.WriteFile(path, []byte("a=2"), 0o600)); err != nil {
				return 0, err
			}
		}
		return out.Write(data)
	}))
	if want := "a=1\na=2\n"; err != nil || out.String() != want {
		t.Errorf("got %q (%v), want %q", out.String(), err, want)
	}
	if err := Follow(ctx, t.TempDir(), false, &out); err == nil {
		t.Error("a directory was followed")
	}
}

func TestAnotherTrialsLinesAreSkipped(t *testing.T) {
	for written, want := range map[string]string{"": "", "loss=0.1\nloss=0.5\n": "loss=0.5\n", "loss=0.9\n": "loss=0.9\n", "loss=0.1\n": "loss=0.1\n"} {
		var out strings.Builder
		f := follower{path: filepath.Join(t.TempDir(), "metrics"), out: &out}
		err := errors.Join(os.WriteFile(f.path, []byte("loss=0.1\n"), 0o600), os.Chtimes(f.path, time.Time{}, time.Unix(1, 0)), f.skip())
		if written != "" {
			err = errors.Join(err, os.WriteFile(f.path, []byte(written), 0o600))
		}
		if err := errors.Join(err, f.finish()); err != nil || out.String() != want {
			t.Errorf("after %q was written: got %q (%v), want %q", written, out.String(), err, want)
		}
	}
}
