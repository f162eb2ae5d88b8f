package trialspec

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestACheckpointIsCopiedBeforeTheCollectorSharesIt(t *testing.T) {
	trial := readingFile(trialFor(must(render(jobWith("command: [fit, '%v'], securityContext: {runAsUser: 7}"), "1"))))
	trial.Spec.Labels[v1beta1.LabelCheckpointDir], trial.Spec.Labels[v1beta1.LabelParent] = "/out", "parent"
	pod := podOf(must(Job(trial, "usher"))).Spec
	copier, sidecar := pod.InitContainers[0], pod.InitContainers[1]
	if len(pod.Volumes) != 1 || pod.Volumes[0].PersistentVolumeClaim.ClaimName != "search-pbt" || pod.Containers[0].VolumeMounts[0].SubPath != "search/trial" {
		t.Errorf("the pod has %+v and %+v", pod.Volumes, pod.Containers[0].VolumeMounts)
	}
	if copier.Image != "fit" || *copier.SecurityContext.RunAsUser != 7 || sidecar.VolumeMounts[0].SubPath != "search/trial" || !slices.Contains(sidecar.Args, "--skip-existing") {
		t.Errorf("the init containers are %+v", pod.InitContainers)
	}
}

func TestACheckpointIsInheritedOnceAndWhole(t *testing.T) {
	dir := t.TempDir()
	run := func(script string, args ...string) (string, error) {
		command := exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, "sh"}, args...)...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		return string(output), err
	}
	if output, err := run(inherit, dir, "parent", "child"); err == nil || !strings.Contains(output, "parent") {
		t.Errorf("with no parent, got %q and %v", output, err)
	}
	must(run("mkdir -p parent/deep; echo 1 >parent/deep/.model"))
	must(run(inherit, dir, "parent", "child"))
	must(run("echo 2 >>child/deep/.model"))
	must(run(inherit, dir, "parent", "child"))
	if model, folders := string(must(os.ReadFile(filepath.Join(dir, "child/deep/.model")))), must(os.ReadDir(dir)); model != "1\n2\n" || len(folders) != 2 {
		t.Errorf("after a retry, the model is %q, and the volume holds %v", model, folders)
	}
}

func TestACustomCollectorIsAddedUnchangedAndNoShellIs(t *testing.T) {
	exp := experiment()
	exp.Spec.MetricsCollectorSpec = &v1beta1.MetricsCollectorSpec{
		Collector: &v1beta1.CollectorSpec{Kind: v1beta1.CustomCollector, CustomCollector: &corev1.Container{Name: "own", Image: "own"}},
		Source:    &v1beta1.SourceSpec{FileSystemPath: &v1beta1.FileSystemPath{Path: "/katib/log", Kind: v1beta1.FileKind}},
	}
	template, _ := Parse(exp, withV(jobWith("command: [fit, 'two words', '%v']")))
	trial := trialFor(must(template.Render("trial", []v1beta1.ParameterAssignment{{Name: "v", Value: "a b"}})))
	trial.Spec.MetricsCollector = *exp.Spec.MetricsCollectorSpec
	pod := podOf(must(Job(trial, ""))).Spec
	primary, own := pod.Containers[0], pod.Containers[1]
	if !slices.Equal(primary.Command, []string{"fit", "two words", "a b"}) || !*pod.ShareProcessNamespace || own.Env != nil ||
		own.VolumeMounts[0].MountPath != "/katib" || own.VolumeMounts[0].Name != primary.VolumeMounts[0].Name {
		t.Errorf("got %+v", pod)
	}
}

func TestOnlyAnArchitectureMayHaveSingleQuotesAndOnlyBetweenDoubleOnes(t *testing.T) {
	for _, c := range []struct {
		nas         *v1beta1.NasConfig
		word, value string
		ok          bool
	}{
		{&v1beta1.NasConfig{}, `'--a="%v"'`, "{'a': [1]}", true},
		{&v1beta1.NasConfig{}, `'--a="%v"'`, "{'a': '$(id)'}", false},
		{&v1beta1.NasConfig{}, `"--a='%v'"`, "{'a': 1}", false},
		{nil, `'--a="%v"'`, "{'a': 1}", false},
	} {
		exp := experiment()
		exp.Spec.NasConfig = c.nas
		template, _ := Parse(exp, withV(jobWith("command: [fit, "+c.word+"]")))
		if _, err := template.Render("trial", []v1beta1.ParameterAssignment{{Name: "v", Value: c.value}}); (err == nil) != c.ok {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
