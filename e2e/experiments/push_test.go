package experiments

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// loopback is the address of every call that a test makes, so the test is whichever pod it has given that address to.
const loopback = "127.0.0.1"

// dbManager is one replica's service.
type dbManager struct {
	api.DBManagerClient
	address string
}

func newDBManager(tb testing.TB) dbManager {
	tb.Helper()
	listener := builders.Must(new(net.ListenConfig).Listen(tb.Context(), "tcp", loopback+":0"))
	testenv.Must(tb, listener.Close())
	return dbManager{address: listener.Addr().String()}.from(tb, loopback)
}

// from returns a client whose calls come from an address.
func (db dbManager) from(tb testing.TB, source string) dbManager {
	tb.Helper()
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(source)}}
	conn := builders.Must(grpc.NewClient(db.address, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", address)
		})))
	tb.Cleanup(func() { conn.Close() })
	db.DBManagerClient = api.NewDBManagerClient(conn)
	return db
}

func (db dbManager) flags(more ...string) []string {
	return append(more, "--experiments=full", "--db-manager", "--db-manager-bind-address="+db.address)
}

// reportOf holds rows, each given as name=value, with one time in whole seconds as the SDK's have.
func reportOf(trial string, rows ...string) *api.ReportObservationLogRequest {
	log := &api.ObservationLog{}
	for _, row := range rows {
		name, value, _ := strings.Cut(row, "=")
		log.MetricLogs = append(log.MetricLogs, &api.MetricLog{TimeStamp: "2026-01-02T03:04:05Z", Metric: &api.Metric{Name: name, Value: value}})
	}
	return &api.ReportObservationLogRequest{TrialName: trial, ObservationLog: log}
}

func (db dbManager) report(ctx context.Context, trial string, rows ...string) error {
	_, err := db.ReportObservationLog(ctx, reportOf(trial, rows...))
	return err
}

func (db dbManager) wantRows(t *testing.T, request *api.GetObservationLogRequest, want string) {
	t.Helper()
	reply, err := db.GetObservationLog(t.Context(), request)
	var rows []string
	for _, row := range reply.GetObservationLog().GetMetricLogs() {
		rows = append(rows, row.GetMetric().GetName()+"="+row.GetMetric().GetValue())
	}
	if got := strings.Join(rows, " "); got != want || err != nil {
		t.Errorf("%v: got %q and %v, want %q", request, got, err, want)
	}
}

func wantCode(t *testing.T, err error, code codes.Code, phrase string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(fmt.Sprint(err), phrase) {
		t.Errorf("got %v, want %s and %q", err, code, phrase)
	}
}

func pushing(namespace string, budget int32) *v1beta1.Experiment {
	exp := builders.Experiment(namespace, "push", budget, 1)
	exp.Spec.MetricsCollectorSpec = &v1beta1.MetricsCollectorSpec{Collector: &v1beta1.CollectorSpec{Kind: v1beta1.PushCollector}}
	return exp
}

func silent(context.Context, *testnode.Container) error { return nil }

// addresses hands addresses from pod to pod, as a network plugin does.
type addresses map[string]*corev1.Pod

func (a addresses) give(tb testing.TB, address string, pod *corev1.Pod) {
	tb.Helper()
	set := func(pod *corev1.Pod, status string) {
		err := cluster.Client.Status().Patch(tb.Context(), pod, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`)))
		testenv.Must(tb, client.IgnoreNotFound(err))
	}
	if last := a[address]; last != nil {
		set(last, `{"podIP":null,"podIPs":null}`)
	}
	set(pod, fmt.Sprintf(`{"podIP":%q,"podIPs":[{"ip":%[1]q}]}`, address))
	a[address] = pod
}

// runningPod waits for the pod of the experiment's trial with this index.
func runningPod(tb testing.TB, exp *v1beta1.Experiment, index int) (pod *corev1.Pod, trial string) {
	tb.Helper()
	var pods corev1.PodList
	testenv.Eventually(tb, func() error {
		err := cluster.Client.List(tb.Context(), &pods, client.InNamespace(exp.Namespace), client.MatchingFields{"status.phase": "Running"},
			client.MatchingLabels{v1beta1.LabelExperimentName: exp.Name, v1beta1.LabelTrialIndex: fmt.Sprint(index)})
		if err == nil && len(pods.Items) == 0 {
			err = fmt.Errorf("trial %d has no running pod", index)
		}
		return err
	})
	return &pods.Items[0], pods.Items[0].Labels[v1beta1.LabelTrialName]
}

// copyOf creates a pod with another's labels.
func copyOf(t *testing.T, pod *corev1.Pod, namespace string, edit func(*corev1.Pod)) *corev1.Pod {
	t.Helper()
	copied := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "copy-", Labels: pod.Labels}, Spec: *pod.Spec.DeepCopy()}
	edit(copied)
	create(t, copied)
	return copied
}

func TestAcknowledgedReportsOutliveEveryReplica(t *testing.T) {
	t.Parallel()
	first, second, release := newDBManager(t), newDBManager(t), make(chan struct{})
	usher, _ := start(t, gated(release, silent), first.flags()...)
	exp := pushing(usher.Namespace, 1)
	create(t, exp)
	pod, trial := runningPod(t, exp, 0)
	addresses{}.give(t, loopback, pod)

	leader := usher.Replica()
	usher.Add(t, second.flags()...)
	var reports sync.WaitGroup
	for _, db := range []dbManager{first, second} {
		reports.Go(func() {
			for range 10 {
				if err := db.report(t.Context(), trial, "steps=1"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	reports.Wait()
	testenv.Must(t, first.report(t.Context(), trial, "loss=0.5", "loss=0.25"))
	leader.Kill()
	testenv.Must(t, second.report(t.Context(), trial, "loss=0.75", "missing=unavailable"))
	close(release)

	awaitEnd(t, exp, budgetSpent)
	if got, want := exp.Status.CurrentOptimalTrial.Observation.Metrics, []v1beta1.Metric{{Name: "loss", Min: "0.25", Max: "0.75", Latest: "0.75"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	addresses{}.give(t, loopback, copyOf(t, pod, usher.Namespace, func(*corev1.Pod) {}))
	second.wantRows(t, &api.GetObservationLogRequest{TrialName: trial, MetricName: "loss", EndTime: "2026-01-02T03:04:05Z"}, "loss=0.5 loss=0.25 loss=0.75")
	second.wantRows(t, &api.GetObservationLogRequest{TrialName: trial, MetricName: "steps"}, strings.TrimSpace(strings.Repeat("steps=1 ", 20)))
	second.wantRows(t, &api.GetObservationLogRequest{TrialName: trial, StartTime: "2026-01-02T03:04:06Z"}, "")
}

func TestOnlyATrialsOwnPodsReportAndOnlyItsNamespaceReads(t *testing.T) {
	t.Parallel()
	db, network, ours, theirs, ui := newDBManager(t), addresses{}, cluster.Namespace(t), cluster.Namespace(t), cluster.Namespace(t)
	usher := cluster.UsherIn(t, []string{ours, theirs, ui}, db.flags("--db-manager-readers=system:serviceaccount:"+ui+":ui")...)
	testnode.Start(t, cluster.Config, ours, gated(nil, silent))
	exp := pushing(ours, 1)
	create(t, exp)
	pod, trial := runningPod(t, exp, 0)
	all := &api.GetObservationLogRequest{TrialName: trial}
	wantCode(t, db.report(t.Context(), trial, "loss=9"), codes.PermissionDenied, "not the address of one running pod")
	network.give(t, loopback, pod)
	testenv.Must(t, db.report(t.Context(), trial, "loss=1"))

	network.give(t, loopback, copyOf(t, pod, ours, func(*corev1.Pod) {}))
	wantCode(t, db.report(t.Context(), trial, "loss=9"), codes.PermissionDenied, "does not belong to")
	db.wantRows(t, all, "loss=1")

	stranger := copyOf(t, pod, theirs, func(p *corev1.Pod) { p.OwnerReferences, p.Spec.ServiceAccountName = pod.OwnerReferences, "ui" })
	network.give(t, loopback, stranger)
	wantCode(t, db.report(t.Context(), trial, "loss=9"), codes.PermissionDenied, "does not belong to")
	db.wantRows(t, all, "")
	_, err := db.GetObservationLog(t.Context(), &api.GetObservationLogRequest{TrialName: ours + "/" + trial})
	wantCode(t, err, codes.InvalidArgument, "own namespace")

	reader := copyOf(t, pod, ui, func(p *corev1.Pod) { p.Spec.ServiceAccountName = "ui" })
	network.give(t, loopback, reader)
	db.wantRows(t, all, "loss=1")

	namesake := builders.Trial(pushing(theirs, 1), 0)
	namesake.Name, namesake.OwnerReferences = trial, nil
	asUsher := builders.Must(cluster.User(usher.ServiceAccount, "system:masters"))
	testenv.Must(t, builders.Must(client.New(asUsher.Config(), client.Options{Scheme: cluster.Client.Scheme()})).Create(t.Context(), namesake))
	network.give(t, loopback, copyOf(t, pod, theirs, func(p *corev1.Pod) {
		p.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(namesake, v1beta1.GroupVersion.WithKind("Trial"))}
	}))
	testenv.Must(t, db.report(t.Context(), trial, "loss=2"))
	db.wantRows(t, all, "loss=2")

	network.give(t, loopback, reader)
	_, err = db.GetObservationLog(t.Context(), all)
	wantCode(t, err, codes.FailedPrecondition, "ask for NAMESPACE/")
	db.wantRows(t, &api.GetObservationLogRequest{TrialName: ours + "/" + trial}, "loss=1")
}

func TestABadReportIsRefusedWhole(t *testing.T) {
	t.Parallel()
	db := newDBManager(t)
	usher, _ := start(t, gated(nil, silent), db.flags()...)
	exp := pushing(usher.Namespace, 1)
	create(t, exp)
	pod, trial := runningPod(t, exp, 0)
	addresses{}.give(t, loopback, pod)

	var names []string
	for i := range 100 {
		names = append(names, fmt.Sprintf("m%d=1", i))
	}
	wantCode(t, db.report(t.Context(), trial, "loss=1", "loss=low"), codes.InvalidArgument, `"loss" must be a number`)
	wantCode(t, db.report(t.Context(), trial, names...), codes.InvalidArgument, "at most 100 metrics")
	wantCode(t, db.report(t.Context(), trial, slices.Repeat([]string{"loss=1"}, 20_001)...), codes.ResourceExhausted, "at most 20000")
	wantCode(t, db.report(t.Context(), trial, "loss="+strings.Repeat("1", 1<<20)), codes.ResourceExhausted, "larger than max")
	_, err := db.ReportObservationLog(t.Context(), &api.ReportObservationLogRequest{
		TrialName: trial, ObservationLog: &api.ObservationLog{MetricLogs: []*api.MetricLog{{TimeStamp: "today"}}},
	})
	wantCode(t, err, codes.InvalidArgument, "metric_logs[0].time_stamp")
	db.wantRows(t, &api.GetObservationLogRequest{TrialName: trial}, "")

	failures := make(chan error)
	for range 24 {
		conn := db.from(t, loopback)
		go func() {
			var err error
			for i := 0; i < 3 && err == nil; i++ {
				err = conn.report(t.Context(), trial, "loss=1")
			}
			failures <- err
		}()
	}
	refused := 0
	for range 24 {
		if err := <-failures; err != nil {
			wantCode(t, err, codes.ResourceExhausted, "8 calls open at once")
			refused++
		}
	}
	if refused == 0 {
		t.Error("no call of a flood was refused")
	}
}

func TestARetryReplacesTheReportsOfAFailedAttempt(t *testing.T) {
	t.Parallel()
	db, network, release := newDBManager(t), addresses{}, make(chan struct{})
	usher, _ := start(t, gated(release, silent), db.flags()...)
	exp := pushing(usher.Namespace, 2)
	create(t, exp)
	const crashed = `{"phase":%q,"containerStatuses":[{"name":"train","state":{"terminated":{"exitCode":1}}}]}`
	failedAttempt := func(pod *corev1.Pod, trial string, policy corev1.RestartPolicy, phase corev1.PodPhase) {
		failing := copyOf(t, pod, pod.Namespace, func(p *corev1.Pod) { p.OwnerReferences, p.Spec.RestartPolicy = pod.OwnerReferences, policy })
		network.give(t, loopback, failing)
		testenv.Must(t, db.report(t.Context(), trial, "loss=0.01"))
		patchStatus(t, failing, fmt.Sprintf(crashed, phase))
	}

	pod, trial := runningPod(t, exp, 0)
	failedAttempt(pod, trial, corev1.RestartPolicyOnFailure, corev1.PodRunning)
	// The container runs again, before and after the kubelet says so.
	testenv.Must(t, db.report(t.Context(), trial, "loss=0.6"))
	patchStatus(t, network[loopback], `{"containerStatuses":[{"name":"train","restartCount":1,"state":{"running":{}}}]}`)
	testenv.Must(t, db.report(t.Context(), trial, "loss=0.7"))
	db.wantRows(t, &api.GetObservationLogRequest{TrialName: trial}, "loss=0.6 loss=0.7")
	patchStatus(t, network[loopback], fmt.Sprintf(crashed, corev1.PodFailed))
	network.give(t, loopback, pod)
	testenv.Must(t, db.report(t.Context(), trial, "loss=0.5"))
	release <- struct{}{}

	pod, trial = runningPod(t, exp, 1)
	failedAttempt(pod, trial, corev1.RestartPolicyNever, corev1.PodFailed)
	release <- struct{}{}
	awaitEnd(t, exp, budgetSpent)
	trials := trialsOf(t, exp)
	if got := trials[0].Status.ObjectiveValue; got != "0.5" || exp.Status.TrialMetricsUnavailable != 1 {
		t.Fatalf("got %s and %+v, want only the reports of the attempt that succeeded", got, exp.Status)
	}
	testenv.Contains(t, trials[1].Status.Conditions.Get(v1beta1.TrialMetricsUnavailable).Message, "only an attempt that failed has reported")
}

func TestAPushedReportStopsATrialEarly(t *testing.T) {
	t.Parallel()
	db, network, release := newDBManager(t), addresses{}, make(chan struct{})
	usher, _ := start(t, gated(release, silent), db.flags()...)
	exp := pushing(usher.Namespace, 2)
	exp.Spec.EarlyStopping = &v1beta1.EarlyStoppingSpec{AlgorithmName: "medianstop", AlgorithmSettings: []v1beta1.EarlyStoppingSetting{
		{Name: "min_trials_required", Value: "1"}, {Name: "start_step", Value: "2"},
	}}
	create(t, exp)
	for index, loss := range []string{"loss=1", "loss=9"} {
		pod, trial := runningPod(t, exp, index)
		network.give(t, loopback, pod)
		testenv.Must(t, db.report(t.Context(), trial, loss))
		testenv.Must(t, db.report(t.Context(), trial, loss))
		if index == 0 {
			release <- struct{}{}
		}
	}
	if awaitEnd(t, exp, budgetSpent); exp.Status.TrialsEarlyStopped != 1 {
		t.Errorf("got %+v, want the second trial stopped", exp.Status)
	}
}

func TestPushIsDeniedWhileTheDBManagerIsOff(t *testing.T) {
	t.Parallel()
	usher, _ := start(t, silent)
	testenv.Contains(t, cluster.Client.Create(t.Context(), pushing(usher.Namespace, 1)), "collector.kind", "experiments.dbManager.enabled")
}
