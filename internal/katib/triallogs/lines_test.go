package triallogs

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"github.com/usher/usher/internal/katib/collector"
)

const stamp = "2026-01-01T00:00:00.000000001Z "

func scan(log io.Reader, stopped bool) (lines []string, whole bool, err error) {
	whole, err = scanLines(log, stopped, func(_ time.Time, text []byte) { lines = append(lines, string(text)) })
	return lines, whole, err
}

func TestScanLines(t *testing.T) {
	broken := iotest.ErrReader(errors.New("connection reset"))
	for name, test := range map[string]struct {
		log          io.Reader
		stopped      bool
		want         []string
		whole, fails bool
	}{
		"whole lines":                     {log: strings.NewReader(stamp + "a\n" + stamp + "\n"), want: []string{"a", ""}, whole: true},
		"a half line is left for later":   {log: strings.NewReader(stamp + "a\n" + stamp + "loss=0.1"), want: []string{"a"}},
		"a last line needs no newline":    {log: strings.NewReader(stamp + "loss=0.12"), stopped: true, want: []string{"loss=0.12"}, whole: true},
		"a broken stream's half line":     {log: io.MultiReader(strings.NewReader(stamp+"loss=0.1"), broken), stopped: true, fails: true},
		"the kubelet's failure after 200": {log: strings.NewReader(stamp + "a\nunable to retrieve container logs"), stopped: true, want: []string{"a"}, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			got, whole, err := scan(test.log, test.stopped)
			if !slices.Equal(got, test.want) || whole != test.whole || (err != nil) != test.fails {
				t.Errorf("got %q, whole %v, error %v; want %+v", got, whole, err, test)
			}
		})
	}
}

func TestAProgressBarIsCutBetweenItsUpdates(t *testing.T) {
	bar := strings.Repeat("loss=0.123456\r", collector.MaxLineBytes/4)
	pieces, _, err := scan(strings.NewReader(stamp+bar+"\n"), false)
	if err != nil || len(pieces) < 2 || strings.Join(pieces, "") != bar {
		t.Fatalf("got %d pieces and %v, want the whole line in several", len(pieces), err)
	}
	for _, piece := range pieces {
		if !strings.HasSuffix(piece, "\r") {
			t.Errorf("a piece ends in %q", piece[len(piece)-10:])
		}
	}
}

// Timestamps repeat and step back, and a reopened log starts anywhere up to the first line with the cursor's.
func TestAReopenedLogYieldsExactlyTheUnreadLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(1000, 0)
		var times []time.Time
		for _, step := range rapid.SliceOfN(rapid.IntRange(-1, 2), 1, 30).Draw(t, "steps") {
			at = at.Add(time.Duration(step))
			times = append(times, at)
		}
		read := rapid.IntRange(1, len(times)).Draw(t, "read")
		var place cursor
		for _, at := range times[:read] {
			place.advance(at)
		}
		from := rapid.IntRange(0, slices.IndexFunc(times, place.at.Equal)).Draw(t, "from")
		seek := seeker{target: place}
		for i := from; i < len(times); i++ {
			if got := seek.isNew(times[i]); got != (i >= read) {
				t.Fatalf("line %d is new: %v, after %d were read", i, got, read)
			}
		}
	})
}

func FuzzScanLines(f *testing.F) {
	f.Add(stamp+"loss=1\n"+stamp+"half", true)
	f.Add("no stamp\n\n"+stamp, false)
	f.Fuzz(func(t *testing.T, log string, stopped bool) {
		lines, _, _ := scan(strings.NewReader(log), stopped)
		for _, line := range lines {
			if len(line) > collector.MaxLineBytes || strings.Contains(line, "\n") || !strings.Contains(log, line) {
				t.Errorf("got the line %q", line)
			}
		}
	})
}
