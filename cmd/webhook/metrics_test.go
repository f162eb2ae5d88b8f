package main

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"

	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/testing/testenv"
)

var update = flag.Bool("update", false, "rewrite the reference of metrics")

const (
	metricsPage    = "../../docs/reference/metrics.md"
	metricsPreface = "# Metrics\n\n`make generate` writes this page from what the server registers.\n\n" +
		"Every replica serves `/metrics`. Those of the reconcilers come from the leader alone. The usual metrics of Go, the process,\n" +
		"client-go and controller-runtime are there too.\n\n| Name | Labels | Meaning |\n|---|---|---|\n"
)

// describer keeps the description of each metric. A scrape would miss those that have no series yet.
type describer struct {
	prometheus.Registerer
	rows []string
}

// A Desc has no accessors, only its text.
var descText = regexp.MustCompile(`fqName: "(\w+)", help: (".*?"), (?:unit: ".*?", )?constLabels: \{(.*?)\}, variableLabels: \{(.*)\}\}`)

func (d *describer) Register(collector prometheus.Collector) error {
	descs := make(chan *prometheus.Desc)
	go func() {
		defer close(descs)
		collector.Describe(descs)
	}()
	for desc := range descs {
		parts := descText.FindStringSubmatch(desc.String())
		help, err := strconv.Unquote(parts[2])
		if err != nil {
			return err
		}
		labels := strings.ReplaceAll(strings.Trim(parts[3]+","+parts[4], ","), ",", ", ")
		d.rows = append(d.rows, fmt.Sprintf("| `%s` | %s | %s |\n", parts[1], labels, help))
	}
	return d.Registerer.Register(collector)
}

func (d *describer) MustRegister(collectors ...prometheus.Collector) {
	for _, collector := range collectors {
		if err := d.Register(collector); err != nil {
			panic(err)
		}
	}
}

func TestTheReferenceListsEveryMetric(t *testing.T) {
	noCluster := httptest.NewServer(http.NotFoundHandler())
	defer noCluster.Close()
	metrics := &describer{Registerer: prometheus.NewRegistry()}
	env, err := server.NewEnv(&rest.Config{Host: noCluster.URL}, "usher", "usher", metrics)
	testenv.Must(t, err)
	authority := testenv.NewAuthority()
	certDir := t.TempDir()
	_, err = authority.Issue(certDir)
	testenv.Must(t, err)

	var serve serveFlags
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	serve.bind(flags)
	// A port of -1 serves nothing.
	testenv.Must(t, flags.Parse([]string{
		"--cert-dir", certDir, "--port=-1", "--metrics-bind-address=0", "--health-probe-bind-address=0", "--shutdown-delay=0", "--leader-elect=false",
		"--db-manager",
	}))
	_, err = serve.newComponents(env)
	testenv.Must(t, err)
	ended, end := context.WithCancel(t.Context())
	end()
	testenv.Must(t, server.Run(ended, serve.options, env))

	page := metricsPreface + strings.Join(slices.Sorted(slices.Values(metrics.rows)), "")
	if *update {
		testenv.Must(t, os.WriteFile(metricsPage, []byte(page), 0o644))
	}
	written, err := os.ReadFile(metricsPage)
	testenv.Must(t, err)
	if diff := cmp.Diff(string(written), page); diff != "" {
		t.Errorf("run make generate: %s", diff)
	}
}
