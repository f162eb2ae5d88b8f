package imagearch

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// No metric is labelled with a host or an image, as tenants choose those.
type metrics struct {
	hits, staleHits, misses prometheus.Counter
	requests, lookups       *prometheus.CounterVec
}

func newMetrics(registerer prometheus.Registerer, cacheEntries func() int) *metrics {
	factory := promauto.With(registerer)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "usher_image_cache_entries", Help: "Answers in the image cache.",
	}, func() float64 { return float64(cacheEntries()) })
	cache := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "usher_image_cache_requests_total", Help: "Images asked of the cache, by result: hit, stale or miss.",
	}, []string{"result"})
	return &metrics{
		hits: cache.WithLabelValues("hit"), staleHits: cache.WithLabelValues("stale"), misses: cache.WithLabelValues("miss"),
		requests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "usher_registry_requests_total", Help: "HTTP requests to registries, by method and status code, or error if none came.",
		}, []string{"method", "code"}),
		lookups: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "usher_image_lookups_total", Help: "Lookups and revalidations of images, by result: ok, or the class of the failure.",
		}, []string{"result"}),
	}
}

func (m *metrics) countRequest(method string, resp *http.Response) {
	code := "error"
	if resp != nil {
		code = strconv.Itoa(resp.StatusCode)
	}
	m.requests.WithLabelValues(method, code).Inc()
}
