package sidecar

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/usher/usher/internal/katib/tfevent"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestAnExactTagWinsAndKatibsRuleHoldsOtherwise(t *testing.T) {
	for _, c := range []struct {
		metric, folder, tag string
		want                match
	}{
		{"Loss/train", "/logs", "Loss/train", exactTag},
		{"accuracy", "/logs/test", "accuracy", exactTag},
		{"accuracy", "/logs/test", "accuracy_1", katibsRule},
		{"test/accuracy", "/logs/test", "accuracy", folderAndTag},
		{"test/accuracy", "/logs/latest", "accuracy_1", katibsRule},
		{"test/accuracy", "/logs/train", "accuracy", noMatch},
		{"accuracy", "/logs", "val_accuracy", noMatch},
	} {
		if got := matchOf(c.metric, c.folder, c.tag); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

// collectEvents returns the objective's curve and the gaps that the server gets from a sidecar. It scans after each write.
func collectEvents(t *testing.T, events Events, before func(), writes ...func()) (found string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		ctx, stop := context.WithCancel(t.Context())
		before()
		go func() {
			if err := events.Follow(ctx, &log); err != nil {
				t.Error(err)
			}
		}()
		for _, write := range writes {
			time.Sleep(scanInterval)
			synctest.Wait()
			write()
		}
		stop()
		synctest.Wait()

		aggregate := eventAggregate(events.Metrics[0])
		var words []string
		for text := range bytes.Lines(log.Bytes()) {
			line := builders.Must(aggregate.Parse(t.Context(), text))
			if aggregate.Add(line, time.Time{}); line.Gap != "" {
				words = append(words, "["+line.Gap+"]")
			}
		}
		if progress := aggregate.Progress(); progress.History != nil {
			for _, point := range trialmetrics.Points(progress.History, progress.History.Curves[0]) {
				words = append(words, fmt.Sprint(point.Value))
			}
			words = append(words, progress.Saved.Metrics[0].MatchedAs)
		}
		found = strings.TrimSpace(strings.Join(words, " "))
	})
	return found
}

func TestEventFilesAreFollowedAsTheyGrow(t *testing.T) {
	tensors := builders.Must(os.ReadFile("../tfevent/testdata/tensors.tfevents"))
	values := builders.Must(os.ReadFile("../tfevent/testdata/values.tfevents"))
	corrupt := bytes.Replace(tensors, []byte("loss"), []byte("lost"), 1)
	var dir string
	appending := func(name string, data []byte) func() {
		return func() {
			path := filepath.Join(dir, name)
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			file := builders.Must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644))
			defer file.Close()
			builders.Must(file.Write(data))
		}
	}
	var byteByByte []func()
	for i := range tensors {
		byteByByte = append(byteByByte, appending("a.tfevents", tensors[i:i+1]))
	}
	for name, c := range map[string]struct {
		metric string
		writes []func()
		want   string
	}{
		"a byte at a time":   {"loss", byteByByte, "0.9 0.5 NaN 0.1"},
		"a tag with a slash": {"Loss/train", []func(){appending("a.tfevents", values)}, "0.9 0.5"},
		"the folder decides": {"logs/test/lo", []func(){appending("train/a.tfevents", corrupt[:78]), appending("test/a.tfevents", tensors)}, "0.9 0.5 NaN 0.1 test/loss"},
		"two folders":        {"zero", []func(){appending("a/a.tfevents", values), appending("b/a.tfevents", values)}, "0 0 0 0 a/zero b/zero"},
		"another file":       {"loss", []func(){appending("model.ckpt", tensors)}, ""},
		"a corrupt record":   {"loss", []func(){appending("a.tfevents", corrupt)}, "[a.tfevents: the record at byte 78 is corrupt, and was skipped] 0.5 NaN 0.1"},
		"a cut record": {"loss", []func(){appending("a.tfevents", tensors[:len(tensors)-1])},
			"[a.tfevents was not read to its end: the file ends in the middle of a record] 0.9 0.5 NaN 0.1"},
		"garbage": {"loss", []func(){appending("a.tfevents", []byte("this is not a record")), appending("b.tfevents", tensors)},
			"[a.tfevents was not read past byte 0: a record's length is corrupt] 0.9 0.5 NaN 0.1"},
	} {
		dir = t.TempDir()
		if got := collectEvents(t, Events{Dir: dir, KnownAs: "/logs", Metrics: []string{c.metric}}, func() {}, c.writes...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}

	dir = t.TempDir()
	shared := Events{Dir: dir, Metrics: []string{"float64"}, SkipExisting: true}
	if got := collectEvents(t, shared, appending("old.tfevents", values), appending("new.tfevents", tensors)); got != "-2.5" {
		t.Errorf("on a shared volume, got %q, want only the new file's value", got)
	}
}

func TestABetterMatchReplacesTheEarlierValues(t *testing.T) {
	var log bytes.Buffer
	f := eventFollower{Events: Events{Metrics: []string{"loss"}}, out: json.NewEncoder(&log), best: make([]match, 1)}
	for i, tag := range []string{"loss_scale", "loss", "loss_scale", "loss"} {
		f.report(".", tfevent.Scalar{Tag: tag, Value: fmt.Sprint(i)})
	}
	aggregate := eventAggregate("loss")
	for text := range bytes.Lines(log.Bytes()) {
		aggregate.Add(builders.Must(aggregate.Parse(t.Context(), text)), time.Time{})
	}
	if got, want := aggregate.Progress().Saved.Metrics[0], (v1beta1.MetricSummary{Name: "loss", Reports: 2, Min: "1", Max: "3", Latest: "3"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func eventAggregate(metric string) *trialmetrics.Aggregate {
	return builders.Must(trialmetrics.New(&v1beta1.ObjectiveSpec{ObjectiveMetricName: metric},
		&v1beta1.MetricsCollectorSpec{Collector: &v1beta1.CollectorSpec{Kind: v1beta1.TfEventCollector}}, trialmetrics.Schedule{}, &v1beta1.TrialStatus{}))
}
