package report

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

const shopTable = `NAMESPACE  WORKLOAD              STATUS   ARCHITECTURES  PODS  CPU   BLOCKED BY                                      NOTE
-          Deployment/cart       blocked  amd64          2     3     registry.example/agent:3                        -
-          Deployment/mail       blocked  unknown        1     2     registry.example/db:9                           registry.example/missing:1: not found
-          Deployment/pinned     ready    amd64,arm64    1     0.1   -                                               its node selector or affinity excludes arm64
-          Deployment/search     unknown  unknown        1     2     -                                               registry.example/missing:1: not found
-          Deployment/web        ready    amd64,arm64    4     1     -                                               -
-          Experiment/tune       ready    amd64,arm64    3     6     -                                               -
-          SparkApplication/etl  blocked  amd64          5     9     registry.example/spark:4                        -
-          StatefulSet/db        blocked  amd64          3     13.5  registry.example/agent:3,registry.example/db:9  -

BLOCKING IMAGE            ARCHITECTURES  FREES CPU  FREES WORKLOADS  BLOCKS CPU  BLOCKS WORKLOADS
registry.example/spark:4  amd64          9          1                9           1
registry.example/agent:3  amd64          3          1                16.5        2
registry.example/db:9     amd64,s390x    0          0                15.5        2

For arm64: 3 ready (7.1 CPU), 4 blocked (27.5 CPU), 1 unknown (2 CPU).
`

func TestTableAsksAboutEachImageOnce(t *testing.T) {
	t.Parallel()
	registry, flags := startRegistry(t, testregistry.Options{})
	stdout, stderr := run(t, command(t, flags, "testdata"), 0)
	if diff := cmp.Diff(shopTable, stdout); diff != "" || stderr != "" {
		t.Errorf("stderr is %q, and stdout (-want +got):\n%s", stderr, diff)
	}
	if asked := registry.Requests(); asked.ManifestGETs+asked.ManifestHEADs != 5 {
		t.Errorf("the registry got %+v; want one request for each of 5 images", asked)
	}
}

func TestA32BitImageCountsOnlyWhereTheClusterLacksItsArchitecture(t *testing.T) {
	t.Parallel()
	for architectures, want := range map[string]string{"amd64": "pi: only 32-bit", "amd64,arm": "1 blocked", "all": "1 blocked"} {
		cmd := command(t, nil, "--offline", "--image-override=pi=arm", "--architectures="+architectures, "-")
		cmd.Stdin = strings.NewReader("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: pi}]}}")
		if stdout, _ := run(t, cmd, 0); !strings.Contains(stdout, want) {
			t.Errorf("with %s, %q is not in:\n%s", architectures, want, stdout)
		}
	}
}

func TestJSONFromStandardInput(t *testing.T) {
	t.Parallel()
	_, flags := startRegistry(t, testregistry.Options{})
	file, err := os.Open(shop)
	testenv.Must(t, err)
	defer file.Close()
	cmd := command(t, flags, "--arch=s390x", "--image-override=registry.example/agent:*=ignore", "-")
	cmd.Stdin = file
	got := workloadsOf(t, cmd)
	for _, want := range []workload{
		{Kind: "StatefulSet", Name: "db", Status: "ready", Architectures: []string{"amd64", "s390x"}, BlockedBy: []string{}, CPU: 13.5},
		{Kind: "Deployment", Name: "web", Status: "blocked", Architectures: []string{"amd64", "arm64"}, BlockedBy: []string{"registry.example/web"}, CPU: 1},
		{Kind: "Deployment", Name: "search", Status: "unknown", BlockedBy: []string{}, CPU: 2},
	} {
		if diff := cmp.Diff(want, got[want.Kind+"/"+want.Name]); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestCSV(t *testing.T) {
	t.Parallel()
	_, flags := startRegistry(t, testregistry.Options{})
	cmd := command(t, flags, "-o", "csv", "-")
	cmd.Stdin = strings.NewReader(`{apiVersion: v1, kind: Pod, metadata: {name: "=SUM(A1)"}, spec: {containers: [{image: "registry.example/db:9"}]}}`)
	stdout, _ := run(t, cmd, 0)
	want := `namespace,kind,name,status,architectures,pods,cpu,blocked_by,unknown_images,note,source
,Pod,'=SUM(A1),blocked,"amd64,s390x",1,0,registry.example/db:9,,,stdin
`
	if diff := cmp.Diff(want, stdout); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	stdout, _ = run(t, command(t, flags, "-o", "csv", "--blockers", shop), 0)
	want = `image,architectures,frees_cpu,frees_workloads,blocks_cpu,blocks_workloads
registry.example/spark:4,amd64,9,1,9,1
registry.example/agent:3,amd64,3,1,16.5,2
registry.example/db:9,"amd64,s390x",0,0,15.5,2
`
	if diff := cmp.Diff(want, stdout); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	_, flags := startRegistry(t, testregistry.Options{})
	for _, test := range []struct {
		args   string
		code   int
		stderr string
	}{
		{"--fail-on-blocked " + shop, 1, ""},
		{"--fail-on-blocked --arch x86_64 " + shop, 0, ""},
		{"--fail-on-blocked --offline " + shop, 0, ""},
		{"--fail-on-unknown --arch amd64 " + shop, 1, ""},
		{"absent.yaml", 2, "absent.yaml"},
		{"-o xml " + shop, 2, "use table, json or csv"},
		{"--arch= " + shop, 2, "--arch is empty"},
		{"", 2, "or name the files"},
	} {
		if _, stderr := run(t, command(t, flags, strings.Fields(test.args)...), test.code); !strings.Contains(stderr, test.stderr) {
			t.Errorf("%s: stderr is %q; want %q", test.args, stderr, test.stderr)
		}
	}
}

func TestBrokenRegistryMakesEverythingUnknown(t *testing.T) {
	t.Parallel()
	registry, flags := startRegistry(t, testregistry.Options{})
	registry.SetFault(testregistry.Hang)
	stdout, _ := run(t, command(t, flags, "--registry-timeout=200ms", shop), 0)
	if !strings.Contains(stdout, "0 ready (0 CPU), 0 blocked (0 CPU), 8 unknown (36.6 CPU)") {
		t.Errorf("the report is:\n%s", stdout)
	}
}

func TestProgressBarOnATerminal(t *testing.T) {
	t.Parallel()
	_, flags := startRegistry(t, testregistry.Options{})
	screen, terminal, err := pty.Open()
	testenv.Must(t, err)
	defer screen.Close()
	var stdout strings.Builder
	cmd := command(t, flags, shop)
	cmd.Stdout, cmd.Stderr = &stdout, terminal
	testenv.Must(t, cmd.Start())
	testenv.Must(t, terminal.Close())
	shown, _ := io.ReadAll(screen) // Linux ends a terminal with an error.
	testenv.Must(t, cmd.Wait())
	if !strings.Contains(string(shown), "Looking up images") || !strings.Contains(string(shown), "/5") || stdout.String() != shopTable {
		t.Errorf("the terminal showed %q, and stdout is:\n%s", shown, &stdout)
	}
}
