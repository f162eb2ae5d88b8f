package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/usher/usher/internal/cli/archreport"
	"github.com/usher/usher/internal/cli/workloads"
)

// A report lists every workload, so it is made again only after this many times its own duration.
const (
	reportRest    = 20
	minReportRest = 10 * time.Second
	reportTimeout = 10 * time.Minute
)

type reportKey struct{ scope, arch string }

// reportJob makes a report in the background, and holds the last one. The server's mutex guards it.
type reportJob struct {
	page    *architecturesPage
	err     error
	running bool
	due     time.Time
	// images counts those to look up, and looked those that have been.
	images, looked atomic.Int64
}

type architecturesPage struct {
	*archreport.Report
	Made    time.Time `json:"made"`
	Command string    `json:"command"`
}

func (s *Server) architectures(_ context.Context, r *http.Request) (*architecturesPage, error) {
	key := reportKey{scopeOf(r), cmp.Or(r.URL.Query().Get("arch"), "arm64")}
	s.mu.Lock()
	defer s.mu.Unlock()
	job := cmp.Or(s.reports[key], &reportJob{})
	if s.reports[key] = job; !job.running && time.Now().After(job.due) {
		job.running = true
		go s.refreshReport(key, job)
	}
	switch {
	case job.page != nil || job.err != nil:
		return job.page, job.err
	case job.images.Load() > 0:
		return nil, loadingError(fmt.Sprintf("%d of %d images have been looked up.", job.looked.Load(), job.images.Load()))
	}
	return nil, loadingError("The workloads are being listed.")
}

func (s *Server) refreshReport(key reportKey, job *reportJob) {
	ctx, cancel := context.WithTimeout(s.life, reportTimeout)
	defer cancel()
	start := time.Now()
	report, err := s.report(ctx, key, job)
	s.mu.Lock()
	defer s.mu.Unlock()
	if job.page, job.err, job.running = nil, err, false; err != nil {
		return
	}
	words := []string{"usher", "report", "--arch=" + key.arch}
	if key.scope == "" {
		words = append(words, "--all-namespaces")
	}
	job.page = &architecturesPage{report, start, s.options.Commands.In(key.scope, words...)}
	job.due = time.Now().Add(max(minReportRest, reportRest*time.Since(start)))
}

func (s *Server) report(ctx context.Context, key reportKey, job *reportJob) (*archreport.Report, error) {
	found, err := workloads.InCluster(ctx, s.dynamic, key.scope, nil)
	if err != nil {
		return nil, err
	}
	images := archreport.ImagesOf(found.Workloads)
	job.images.Store(int64(images.Len()))
	if err := images.Resolve(ctx, archreport.LookUpFor(s.current().placer, key.arch), func() { job.looked.Add(1) }); err != nil {
		return nil, err
	}
	return archreport.New(key.arch, found, images), nil
}
