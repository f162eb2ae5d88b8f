//go:build browser

package ui

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/testing/browser"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/samples"
	"github.com/usher/usher/internal/testing/testenv"
)

// link stands between the dashboard and the cluster, so that a test can hold it up or break it.
type link struct {
	*httptest.Server
	kubeconfig string
	// open is closed to let the first requests through.
	open         chan struct{}
	cut, expired atomic.Bool
}

func newLink(t *testing.T) *link {
	l := &link{open: make(chan struct{}), kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	proxy := httputil.NewSingleHostReverseProxy(builders.Must(url.Parse(cluster.Config.Host)))
	proxy.Transport, proxy.ErrorLog = builders.Must(rest.TransportFor(cluster.Config)), log.New(io.Discard, "", 0)
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-l.open:
		case <-r.Context().Done():
		}
		switch {
		case r.Method != http.MethodGet:
			t.Errorf("the dashboard does not only read: %s %s", r.Method, r.URL)
		case l.cut.Load():
			panic(http.ErrAbortHandler)
		case l.expired.Load():
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(l.Close)
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"link": {Server: l.URL}}, Contexts: map[string]*clientcmdapi.Context{"link": {Cluster: "link"}}, CurrentContext: "link",
	}, l.kubeconfig))
	return l
}

func TestEachStateOfAPage(t *testing.T) {
	namespace, link := cluster.Namespace(t), newLink(t)
	address, stop := browser.Dashboard(t, link.kubeconfig, "--offline", "-n", namespace)
	page := browser.Open(t)
	page.Load(address)
	page.Await(".notice", "Loading")
	review(t, page, "loading")
	close(link.open)
	page.Await("main", "Nothing that you can see is stuck or has failed")
	review(t, page, "empty")
	for tab, words := range map[string]string{"Experiments": "There is no experiment here", "Spark": "There is nothing of Spark here", "Architectures": "There is no workload here"} {
		page.Click("nav a", tab)
		page.Await("main", words)
	}

	apps := samples.Applications(namespace, 2)
	page.Load(address + "#/sparkapplication/" + namespace + "/" + apps[0].Name)
	page.Await(".notice", "Not found")
	samples.Store(t, cluster, apps[0])
	page.Await("main", "Nothing is wrong", "usher spark rerun "+apps[0].Name+" -n "+namespace+" --context=link")
	must(t, cluster.Client.Delete(t.Context(), apps[0]))
	page.Await("main", "This has been deleted", "Attempts")
	review(t, page, "deleted")

	samples.Store(t, cluster, apps[1])
	page.Click("nav a", "Spark")
	page.Await("tbody", apps[1].Name)
	link.cut.Store(true)
	link.CloseClientConnections()
	page.Await("main", "The cluster cannot be reached", "may be out of date", apps[1].Name)
	review(t, page, "disconnected")
	link.expired.Store(true)
	link.cut.Store(false)
	page.Await(".notice", "does not accept your credentials")
	must(t, cluster.Client.Delete(t.Context(), apps[1]))
	link.expired.Store(false)
	page.Await("main", "There is nothing of Spark here")
	page.Until(`!document.querySelector(".notice")`)

	// The browser itself logs a request that finds no server.
	page.Expect("net::ERR_")
	stop()
	page.Await(".notice", "usher ui has stopped")
}

func TestAClusterThatGetsItsCRDsAndRestarts(t *testing.T) {
	cluster := testenv.New(t, testenv.Options{WithoutCRDs: true})
	address, _ := browser.Dashboard(t, cluster.Kubeconfig, "--offline")
	page := browser.Open(t)
	page.Load(address)
	page.Await(section("Spark applications"), "They are not installed")
	page.Click("nav a", "Spark")
	page.Await(".notice", "This is not installed")
	review(t, page, "not installed")

	_, err := envtest.InstallCRDs(cluster.Config, envtest.CRDInstallOptions{Paths: []string{testenv.CRDDir()}, MaxTime: testenv.Timeout})
	must(t, err)
	page.Await("main", "There is nothing of Spark here")
	must(t, cluster.RestartAPIServer())
	app := samples.Applications("default", 1)[0]
	testenv.Eventually(t, func() error { return cluster.Client.Create(t.Context(), app) })
	page.Await("tbody", app.Name)
	page.Until(`!document.querySelector(".notice")`)
}

func TestAnObjectThatCannotBeReadHidesNoOther(t *testing.T) {
	namespace := cluster.Namespace(t)
	apps := samples.Applications(namespace, 2)
	samples.Store(t, cluster, apps...)
	const absurd = `{"spec":{"driver":{"sidecars":[{"name":"s","resources":{"requests":{"cpu":"1e999999999"}}}]}}}`
	broken := kube.MetadataOf(inventory.Application)
	broken.Namespace, broken.Name = namespace, apps[1].Name
	must(t, cluster.Client.Patch(t.Context(), broken, client.RawPatch(types.MergePatchType, []byte(absurd))))
	page, _ := open(t, namespace, "/spark")
	page.Await("tbody", apps[0].Name, "Usher cannot read it: spec.driver.sidecars[0].resources.requests")
	page.Click("tbody a", apps[1].Name)
	page.Await(section("Cause"), "Correct that field")
}
