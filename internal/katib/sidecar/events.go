package sidecar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/tfevent"
)

// scanInterval is longer than followInterval, as the directory may also hold checkpoints.
const scanInterval = 500 * time.Millisecond

// Events says which of TensorBoard's event files to follow, and what to look for in them.
type Events struct {
	// Dir holds the files, at any depth. KnownAs is its path in the container that writes them.
	Dir, KnownAs string
	Metrics      []string
	// SkipExisting leaves out what the files hold at first, which is another trial's.
	SkipExisting bool
}

// Follow writes a collector.EventLine for each value of a metric as the files grow, and for what is left of them when ctx ends.
func (e Events) Follow(ctx context.Context, out io.Writer) error {
	f := eventFollower{Events: e, out: json.NewEncoder(out), files: map[string]*eventFile{}, best: make([]match, len(e.Metrics))}
	for ticks := time.Tick(scanInterval); f.err == nil; f.SkipExisting = false {
		f.scan(false)
		select {
		case <-ticks:
		case <-ctx.Done():
			f.SkipExisting = false
			f.scan(true)
			return f.err
		}
	}
	return f.err
}

type eventFollower struct {
	Events
	out *json.Encoder
	// err is the first failure to write.
	err   error
	files map[string]*eventFile
	// best is how well each of the metrics has been matched so far.
	best []match
}

// eventFile is how far a file has been read.
type eventFile struct {
	info   fs.FileInfo
	offset int64
	// lost is set once the rest cannot be read.
	lost bool
}

func (f *eventFollower) write(line collector.EventLine) {
	if f.err == nil {
		f.err = f.out.Encode(line)
	}
}

func (f *eventFollower) gap(format string, args ...any) {
	f.write(collector.EventLine{Gap: fmt.Sprintf(format, args...)})
}

// scan reads what is new. A file that is cut or cannot be opened may yet mend, so it is reported only by the last scan.
func (f *eventFollower) scan(last bool) {
	_ = fs.WalkDir(os.DirFS(f.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		// TensorBoard goes by the name too. Opening a named pipe would block forever.
		if err == nil && entry.Type().IsRegular() && strings.Contains(entry.Name(), "tfevents") {
			err = f.catchUp(name)
		}
		if last && err != nil && !errors.Is(err, fs.ErrNotExist) && name != "lost+found" {
			f.gap("%s was not read to its end: %v", name, err)
		}
		return nil
	})
}

func (f *eventFollower) catchUp(name string) error {
	file, err := os.Open(path.Join(f.Dir, name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	read := f.files[name]
	if read == nil || !os.SameFile(read.info, info) || info.Size() < read.offset {
		read = &eventFile{info: info}
		f.files[name] = read
	}
	if f.SkipExisting {
		// A writer never appends to another's file.
		read.offset, read.lost = info.Size(), true
	}
	for !read.lost && read.offset < info.Size() && f.err == nil {
		at := read.offset
		read.offset, err = tfevent.ReadRecord(file, at, info.Size(), func(scalar tfevent.Scalar) { f.report(path.Dir(name), scalar) })
		switch {
		case errors.Is(err, tfevent.ErrIncomplete):
			return err
		case errors.Is(err, tfevent.ErrBadRecord):
			f.gap("%s: the record at byte %d is corrupt, and was skipped", name, at)
		case err != nil:
			read.lost = true
			f.gap("%s was not read past byte %d: %v", name, at, err)
		}
	}
	return nil
}

// report passes on a value for each metric that no other series matches better.
func (f *eventFollower) report(folder string, scalar tfevent.Scalar) {
	for i, metric := range f.Metrics {
		if found := matchOf(metric, path.Join(f.KnownAs, folder), scalar.Tag); found != noMatch && found >= f.best[i] {
			f.write(collector.EventLine{
				Metric: metric, Value: scalar.Value, Time: scalar.Time, Series: path.Join(folder, scalar.Tag),
				Replaces: f.best[i] != noMatch && found > f.best[i],
			})
			f.best[i] = found
		}
	}
}

// match is how well a series fits a metric's name. Higher is better.
type match int

const (
	noMatch match = iota
	// In Katib's rule, the tag starts with the name's last segment, and the folder ends with the rest.
	katibsRule
	folderAndTag
	exactTag
)

func matchOf(metric, folder, tag string) match {
	parent, last := path.Split(metric)
	switch {
	case tag == metric:
		return exactTag
	case !strings.HasPrefix(tag, last) || !strings.HasSuffix(folder+"/", parent):
		return noMatch
	case tag == last:
		return folderAndTag
	}
	return katibsRule
}
