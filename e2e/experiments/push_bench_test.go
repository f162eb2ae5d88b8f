package experiments

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"google.golang.org/protobuf/proto"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
)

// BenchmarkPushFlood times one tenant's reports and admissions, alone and while 20 pods of another flood the DB manager.
// It needs Linux, where every address of 127.0.0.0/8 is the machine's own.
func BenchmarkPushFlood(b *testing.B) {
	const flooders, callersEach, samples = 20, 16, 100
	db, network, quiet, noisy := newDBManager(b), addresses{}, cluster.Namespace(b), cluster.Namespace(b)
	cluster.UsherIn(b, []string{quiet, noisy}, db.flags()...)
	victim, flood := pushing(quiet, 1), pushing(noisy, flooders)
	flood.Spec.ParallelTrialCount = new(int32(flooders))
	for _, exp := range []client.Object{victim, flood} {
		testnode.Start(b, cluster.Config, exp.GetNamespace(), gated(nil, silent))
		testenv.Must(b, cluster.Client.Create(b.Context(), exp))
	}
	pod, trial := runningPod(b, victim, 0)
	network.give(b, loopback, pod)

	for _, rows := range []int{0, 1, 20_000} {
		b.Run(fmt.Sprintf("rows=%d", rows), func(b *testing.B) {
			ctx, stop := context.WithCancel(b.Context())
			var callers sync.WaitGroup
			var stored, refused atomic.Int64
			defer callers.Wait()
			defer stop()
			for i := range flooders * min(rows, 1) {
				pod, name := runningPod(b, flood, i)
				address := fmt.Sprint("127.0.1.", i+1)
				network.give(b, address, pod)
				for range callersEach {
					conn, request := db.from(b, address), reportOf(name, slices.Repeat([]string{"loss=1"}, rows)...)
					encoded := preEncoded(request)
					callers.Go(func() {
						for ctx.Err() == nil {
							if _, err := conn.ReportObservationLog(ctx, encoded); err == nil {
								stored.Add(1)
							} else {
								refused.Add(1)
							}
						}
					})
				}
			}
			var reports, admissions []float64
			timed := func(into *[]float64, call func() error) {
				began := time.Now()
				testenv.Must(b, call())
				*into = append(*into, time.Since(began).Seconds()*1000)
			}
			began := time.Now()
			for ticks := time.Tick(150 * time.Millisecond); len(reports) < samples; <-ticks {
				timed(&reports, func() error { return db.report(ctx, trial, "loss=1") })
				timed(&admissions, func() error {
					exp := pushing(quiet, 1)
					exp.Name = "admitted"
					return cluster.Client.Create(ctx, exp, client.DryRunAll)
				})
			}
			for name, times := range map[string][]float64{"report": reports, "admission": admissions} {
				slices.Sort(times)
				b.ReportMetric(times[samples/2], name+"-p50-ms")
				b.ReportMetric(times[samples*95/100], name+"-p95-ms")
			}
			b.ReportMetric(float64(stored.Load())/time.Since(began).Seconds(), "flood-stored/s")
			b.ReportMetric(float64(refused.Load())/time.Since(began).Seconds(), "flood-refused/s")
		})
	}
}

// preEncoded returns a request that is sent as the given one is, with no work but a copy.
func preEncoded(request *api.ReportObservationLogRequest) *api.ReportObservationLogRequest {
	encoded := &api.ReportObservationLogRequest{}
	encoded.ProtoReflect().SetUnknown(builders.Must(proto.Marshal(request)))
	return encoded
}
