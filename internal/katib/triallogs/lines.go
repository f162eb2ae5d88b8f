package triallogs

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/usher/usher/internal/katib/collector"
)

// cursor is a place in a log. The kubelet's timestamps can repeat and can step back a little, so it holds
// the latest one read and the number of lines from the first that had it.
type cursor struct {
	at    time.Time
	lines int32
}

func (c *cursor) advance(at time.Time) {
	if at.After(c.at) {
		*c = cursor{at: at}
	}
	c.lines++
}

func (c cursor) String() string {
	if c.at.IsZero() {
		return "its start"
	}
	return c.at.UTC().Format(time.RFC3339)
}

// seeker skips the lines of a reopened log that were read before.
type seeker struct {
	target cursor
	seen   int32
	past   bool
}

func (s *seeker) isNew(at time.Time) bool {
	if s.past || at.After(s.target.at) {
		s.past = true
		return true
	}
	if s.seen > 0 || at.Equal(s.target.at) {
		s.seen++
		s.past = s.seen == s.target.lines
	}
	return false
}

// scanLines calls each with the timestamp and text of every line of a log, and reports whether no text was left out.
//
// A line of more than collector.MaxLineBytes, such as a progress bar's, comes in pieces cut between words.
// A last line with no newline comes only if the container has stopped, since it may otherwise be half written.
func scanLines(log io.Reader, stopped bool, each func(at time.Time, text []byte)) (whole bool, err error) {
	var (
		cut, continued bool // whether this piece, and the one before it, stopped short of the line's end
		at             time.Time
		stamped        bool
		unstamped      []byte
	)
	scanner := bufio.NewScanner(log)
	scanner.Buffer(nil, collector.MaxLineBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size := bytes.IndexByte(data, '\n') + 1
		cut = size == 0 && len(data) == collector.MaxLineBytes
		switch {
		case cut:
			size = cutPoint(data)
		case size == 0 && atEOF && len(data) > 0:
			size = len(data)
		case size == 0:
			return 0, nil, nil
		}
		return size, data[:size], nil
	})
	whole = true
	for ; scanner.Scan(); continued = cut {
		text, ended := bytes.CutSuffix(scanner.Bytes(), []byte("\n"))
		if !continued {
			stamp, rest, _ := bytes.Cut(text, []byte(" "))
			if stamped = at.UnmarshalText(stamp) == nil; stamped {
				text, unstamped = rest, nil
			} else {
				unstamped = bytes.Clone(text)
			}
		}
		switch {
		case !stamped:
		case ended || cut || (stopped && scanner.Err() == nil):
			each(at, text)
		default:
			whole = false
		}
	}
	if scanner.Err() == nil && len(unstamped) > 0 {
		// Once it has answered 200, the kubelet can report a failure only as a last line.
		return false, fmt.Errorf("the kubelet answered %.200q", unstamped)
	}
	return whole, scanner.Err()
}

// cutPoint returns where to cut a line that is too long: after its last carriage return, else its last space.
func cutPoint(data []byte) int {
	// Looking in the second half only keeps the work linear, and keeps the timestamp with some text.
	half := len(data) / 2
	for _, separator := range []byte("\r ") {
		if i := bytes.LastIndexByte(data[half:], separator); i >= 0 {
			return half + i + 1
		}
	}
	return len(data)
}
