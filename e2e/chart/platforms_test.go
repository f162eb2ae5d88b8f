package chart

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/usher/usher/internal/testing/testenv"
)

func TestGlobalPullSecretIsReadableWhereItIs(t *testing.T) {
	t.Parallel()
	for value, namespace := range map[string]string{"pull-secret": home, "openshift-config/pull-secret": "openshift-config"} {
		m := render(t, "placement: {pullSecrets: none, globalPullSecret: "+value+"}")
		for _, secret := range []string{home + " pull-secret", "openshift-config pull-secret", namespace + " other"} {
			if got := may(t, m, "get secrets "+secret); got != (secret == namespace+" pull-secret") {
				t.Errorf("with %s, Usher may read %s: %t", value, secret, got)
			}
		}
	}
	_, err := helm4.withValues("template", "placement: {globalPullSecret: a/b/c}", "--set=crds.install=false")
	wantError(t, err, "placement.globalPullSecret", "NAMESPACE/NAME")
}

func TestEveryConfigMapOfRootsIsRead(t *testing.T) {
	t.Parallel()
	for value, want := range map[string][]string{`""`: nil, "[]": nil, "one": {"one"}, "[one, two.example]": {"one", "two.example"}} {
		pod := podTemplatesOf(t, render(t, "placement: {registryCAConfigMap: "+value+"}"))[0].Spec
		var read []string
		for _, mount := range pod.Containers[0].VolumeMounts {
			if slices.Contains(pod.Containers[0].Args, "--registry-ca-dir="+mount.MountPath) {
				at := slices.IndexFunc(pod.Volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
				read = append(read, pod.Volumes[at].ConfigMap.Name)
			}
		}
		if flags := strings.Count(fmt.Sprint(pod.Containers[0].Args), "--registry-ca"); !slices.Equal(read, want) || flags != len(want) {
			t.Errorf("with %s, Usher has %d flags and reads %q, want %q", value, flags, read, want)
		}
	}
}

func TestMirroringMayWriteWhatOpenShiftRestricts(t *testing.T) {
	t.Parallel()
	m := render(t, confined)
	for namespace, want := range map[string]bool{"legacy": true, "web": false} {
		if got := may(t, m, "create endpointslices/restricted.discovery.k8s.io "+namespace); got != want {
			t.Errorf("Usher may write a restricted slice in %s: %t", namespace, got)
		}
	}
}

// On EKS Fargate it is the kubelet that answers on port 10250.
func TestInstallNamesThePortWhenANodesCertificateAnswers(t *testing.T) {
	chain, key, err := cert.GenerateSelfSignedCertKey("fargate-node.example", nil, nil)
	testenv.Must(t, err)
	dir := t.TempDir()
	testenv.Must(t, errors.Join(os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600), os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600)))
	values := fmt.Sprintf("{crds: {install: false}, spark: {mode: off}, experiments: {mode: off}, certs: {provider: secret, secretName: mine, caBundle: %q}}", chain)
	testenv.Must(t, helm4.upgrade(t, values))
	startServer(t, "--cert-dir="+dir)
	await := prepareHook(t, values, "usher-await")
	testenv.Eventually(t, func() error {
		if err := await("--timeout=2s"); err == nil || !strings.Contains(err.Error(), "`port: 9443`") {
			return fmt.Errorf("the hook does not name the port: %w", err)
		}
		return nil
	})
}
