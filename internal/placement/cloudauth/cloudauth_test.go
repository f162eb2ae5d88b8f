package cloudauth

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// answer serves a body of JSON to requests whose form has the given fields, and counts them.
func answer(calls *int, body string, fields ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		*calls++
		for _, field := range fields {
			if key, want, _ := strings.Cut(field, "="); r.FormValue(key) != want {
				http.Error(w, "want "+field, http.StatusUnauthorized)
				return
			}
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, body)
	}
}

// expectLogin logs in twice, which must take one exchange.
func expectLogin(ctx context.Context, t *testing.T, host, cloud, want string, calls *int) {
	t.Helper()
	logins, err := Logins([]string{host + "=" + cloud})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if username, password, err := logins[host](ctx, ""); err != nil || username+":"+password != want {
			t.Fatalf("got %s:%s, %v; want %s", username, password, err, want)
		}
	}
	if *calls != 1 {
		t.Errorf("there were %d exchanges, want 1", *calls)
	}
}

func TestECR(t *testing.T) {
	var calls int
	grant := answer(&calls, fmt.Sprintf(`{"authorizationData":[{"authorizationToken":%q,"expiresAt":%d}]}`,
		base64.StdEncoding.EncodeToString([]byte("AWS:token")), time.Now().Add(12*time.Hour).Unix()))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if signature := r.Header.Get("Authorization"); !strings.Contains(signature, "/eu-west-1/ecr/") {
			t.Errorf("the request is not signed for the registry's region: %s", signature)
		}
		grant(w, r)
	}))
	defer server.Close()
	for key, value := range map[string]string{
		"AWS_ENDPOINT_URL_ECR": server.URL, "AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "",
	} {
		t.Setenv(key, value)
	}
	expectLogin(t.Context(), t, "111122223333.dkr.ecr.eu-west-1.amazonaws.com", "ecr", "AWS:token", &calls)
}

func TestArtifactRegistry(t *testing.T) {
	var calls int
	server := httptest.NewServer(answer(&calls, `{"access_token":"token","token_type":"Bearer","expires_in":3600}`, "subject_token=jwt"))
	defer server.Close()
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", writeFile(t, fmt.Sprintf(`{"type":"external_account","audience":"pool","token_url":%q,
		"subject_token_type":"urn:ietf:params:oauth:token-type:jwt","credential_source":{"file":%q}}`, server.URL, writeFile(t, "jwt"))))
	expectLogin(t.Context(), t, "europe-docker.pkg.dev", "gar", "oauth2accesstoken:token", &calls)
}

func TestACR(t *testing.T) {
	mux := http.NewServeMux()
	server := httptest.NewTLSServer(mux)
	defer server.Close()
	var calls int
	host := server.Listener.Addr().String()
	mux.Handle("POST /tenant/oauth2/v2.0/token", answer(new(int), `{"access_token":"entra"}`, "client_id=client", "client_assertion=jwt"))
	mux.Handle("POST /oauth2/exchange", answer(&calls, `{"refresh_token":"token"}`, "access_token=entra", "service="+host))
	for key, value := range map[string]string{
		"AZURE_AUTHORITY_HOST": server.URL + "/", "AZURE_TENANT_ID": "tenant", "AZURE_CLIENT_ID": "client", "AZURE_FEDERATED_TOKEN_FILE": writeFile(t, "jwt\n"),
	} {
		t.Setenv(key, value)
	}
	expectLogin(context.WithValue(t.Context(), oauth2.HTTPClient, server.Client()), t, host, "acr", acrUsername+":token", &calls)
}

func TestOnlyExactHostsOfKnownClouds(t *testing.T) {
	for _, pair := range []string{"*.azurecr.io=acr", "registry.example", "registry.example=aws", "registry.example=ecr", "=gar", "gcr.io/project=gar"} {
		if _, err := Logins([]string{pair}); err == nil {
			t.Errorf("%s was accepted", pair)
		}
	}
}
