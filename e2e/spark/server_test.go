package spark

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// server is a SparkConnect under test.
type server struct {
	*v1alpha1.SparkConnect
	t *testing.T
}

func raw(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

func notebooks(namespace string, changes ...func(*v1alpha1.SparkConnectSpec)) *v1alpha1.SparkConnect {
	connect := &v1alpha1.SparkConnect{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "notebooks"},
		Spec:       v1alpha1.SparkConnectSpec{SparkVersion: "4.1.2", Image: new("registry.example/spark:4.1.2"), SparkConf: map[string]string{}},
	}
	for _, apply := range changes {
		apply(&connect.Spec)
	}
	return connect
}

func serve(t *testing.T, namespace string, changes ...func(*v1alpha1.SparkConnectSpec)) *server {
	t.Helper()
	s := &server{notebooks(namespace, changes...), t}
	create(t, s.SparkConnect)
	return s
}

func (s *server) patch(mergePatch string) {
	s.t.Helper()
	patch(s.t, s.SparkConnect, mergePatch)
}

func (s *server) until(what string, check func(v1alpha1.SparkConnectStatus) bool) {
	s.t.Helper()
	testenv.Eventually(s.t, func() error {
		if s.SparkConnect = get[v1alpha1.SparkConnect](s.t, s.Namespace, s.Name); !check(s.Status) {
			return fmt.Errorf("want %s, got %+v", what, s.Status)
		}
		return nil
	})
}

// await waits for the state, of the current spec, with a message that holds the words.
func (s *server) await(state v1alpha1.SparkConnectState, words ...string) {
	s.t.Helper()
	s.until(fmt.Sprint(state, words), func(status v1alpha1.SparkConnectStatus) bool {
		ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionServerPodReady)
		return status.State == state && ready != nil && ready.ObservedGeneration == s.Generation &&
			!slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(ready.Message, word) })
	})
}

// awaitPod waits until the status has recorded a pod other than the earlier ones.
func (s *server) awaitPod(earlier ...*corev1.Pod) (pod *corev1.Pod) {
	s.t.Helper()
	s.until("a new pod", func(v1alpha1.SparkConnectStatus) bool {
		pod = &corev1.Pod{}
		return cluster.Client.Get(s.t.Context(), client.ObjectKey{Namespace: s.Namespace, Name: s.Name + "-server"}, pod) == nil &&
			!slices.ContainsFunc(earlier, func(other *corev1.Pod) bool { return other.UID == pod.UID })
	})
	s.until("that pod", func(status v1alpha1.SparkConnectStatus) bool {
		return status.Server.PodName == pod.Name && meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionWaiting) == nil
	})
	return pod
}

// owned lists what the SparkConnect controls, and fails the test for what was made for another pod than this one.
func (s *server) owned(pod *corev1.Pod) string {
	s.t.Helper()
	var names []string
	for _, kind := range []string{"ConfigMap", "PersistentVolumeClaim", "Pod", "Service"} {
		list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind + "List"}}
		testenv.Must(s.t, cluster.Client.List(s.t.Context(), list, client.InNamespace(s.Namespace)))
		for _, object := range list.Items {
			// A claim that is deleted stays, as no controller removes its finalizer here.
			if !metav1.IsControlledBy(&object, s.SparkConnect) || !object.DeletionTimestamp.IsZero() {
				continue
			}
			if id, found := object.Labels[v1beta2.LabelSubmissionID]; found && id != pod.Labels[v1beta2.LabelSubmissionID] {
				s.t.Errorf("the %s %s is left from another server", kind, object.Name)
			}
			// A claim's name is drawn at random.
			if kind != "PersistentVolumeClaim" {
				names = append(names, kind+"/"+object.Name)
			} else {
				names = append(names, kind)
			}
		}
	}
	return strings.Join(names, " ")
}

func (s *server) property(key string) string {
	s.t.Helper()
	properties, err := sparksubmit.ParseProperties(get[corev1.ConfigMap](s.t, s.Namespace, s.Name+"-conf").Data["spark.properties"])
	testenv.Must(s.t, err)
	return properties[key]
}

func portsOf(service *corev1.Service) string {
	var ports []string
	for _, port := range service.Spec.Ports {
		ports = append(ports, fmt.Sprintf("%s:%d>%s", port.Name, port.Port, &port.TargetPort))
	}
	return strings.Join(ports, " ")
}
