// Package sidecar is the code that runs in a trial's pod, beside the user's container, to pass on its metrics.
package sidecar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

const (
	followInterval = 200 * time.Millisecond
	// tailBytes is how much of what was copied is kept, to tell a file that has grown from one that was rewritten.
	tailBytes = 4 << 10
)

// Follow copies a file to out as it grows, and what is left of it when ctx ends.
// The file need not exist yet. One that is truncated, rewritten or replaced is copied again from its start.
//
// With skipExisting, what the file holds at first is another trial's, and is not copied.
func Follow(ctx context.Context, path string, skipExisting bool, out io.Writer) error {
	f := follower{path: path, out: out}
	if skipExisting {
		if err := f.skip(); err != nil {
			return err
		}
	}
	for ticks := time.Tick(followInterval); ; {
		if err := f.catchUp(); err != nil {
			return err
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return f.finish()
		}
	}
}

type follower struct {
	path string
	out  io.Writer
	// tail is the end of the first offset bytes, which have been copied.
	offset int64
	tail   []byte
	// skipped is the file as it was when it was skipped, until something is copied.
	skipped fs.FileInfo
}

func (f *follower) skip() error {
	out := f.out
	f.out = io.Discard
	err := f.catchUp()
	f.out = out
	// A file that does not exist has nothing to skip.
	f.skipped, _ = os.Stat(f.path)
	return err
}

func (f *follower) finish() error {
	err := f.catchUp()
	// Only its time shows that the file was written again with the same text.
	if now, statErr := os.Stat(f.path); statErr == nil && f.skipped != nil && !now.ModTime().Equal(f.skipped.ModTime()) {
		f.offset, f.tail = 0, nil
		err = f.catchUp()
	}
	return errors.Join(err, f.endLine())
}

func (f *follower) catchUp() error {
	// Opening a named pipe would block forever.
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", f.path)
	}
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()

	found := make([]byte, len(f.tail))
	if n, _ := file.ReadAt(found, f.offset-int64(len(found))); !bytes.Equal(found[:n], f.tail) {
		if err := f.endLine(); err != nil {
			return err
		}
		f.offset, f.tail = 0, nil
	}
	if _, err := file.Seek(f.offset, io.SeekStart); err != nil {
		return err
	}
	_, err = io.Copy(f, file)
	return err
}

// Write passes on the file's next bytes.
func (f *follower) Write(data []byte) (int, error) {
	n, err := f.out.Write(data)
	f.offset, f.skipped = f.offset+int64(n), nil
	f.tail = append(f.tail, data[max(0, n-tailBytes):n]...)
	f.tail = f.tail[max(0, len(f.tail)-tailBytes):]
	return n, err
}

// endLine adds a missing newline, so that the last line is not joined to the next one.
func (f *follower) endLine() error {
	if len(f.tail) == 0 || bytes.HasSuffix(f.tail, []byte("\n")) {
		return nil
	}
	_, err := io.WriteString(f.out, "\n")
	return err
}
