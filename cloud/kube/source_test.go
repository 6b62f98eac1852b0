package kube_test

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/kube"
)

const secret = "hunter22"

// isolate leaves the test no login but those that it sets up.
func isolate(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "KUBE") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "config"))
}

// serve starts an API server, and makes it the user's own.
func serve(t *testing.T) *httptest.Server {
	const pod = `{"metadata": {"name": "%s", "annotations": {"a": "hunter22"}},
		"spec": {"containers": [{"name": "c", "args": ["hunter22"], "env": [{"value": "hunter22"}]}]}}`
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := "{}"
		switch {
		case r.Method != http.MethodGet:
			t.Errorf("%s %s", r.Method, r.URL)
		case r.Header.Get("Authorization") != "Bearer "+secret:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api":
		case r.URL.Path == "/api/v1/pods" && r.FormValue("continue") == "":
			body = `{"kind": "PodList", "metadata": {"continue": "more"}, "items": [` + fmt.Sprintf(pod, "first") + `]}`
		case r.URL.Path == "/api/v1/pods":
			body = `{"kind": "PodList", "items": [` + fmt.Sprintf(pod, "second") + `]}`
		case r.URL.Path == "/apis/apps/v1/namespaces/shop/deployments":
			body = `{"kind": "DeploymentList", "items": [{"spec": {"template": ` + fmt.Sprintf(pod, "") + `}}]}`
		default:
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	isolate(t)
	config := fmt.Sprintf(`{"current-context": "mine", "contexts": [{"name": "mine", "context": {"cluster": "c", "user": "u", "namespace": "shop"}}],
		"clusters": [{"name": "c", "cluster": {"server": %q, "insecure-skip-tls-verify": true}}], "users": [{"name": "u", "user": {"token": %q}}]}`, server.URL, secret)
	if err := os.WriteFile(os.Getenv("KUBECONFIG"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return server
}

func read(t *testing.T, query cloud.KubernetesQuery) (*cloud.Snapshot, error) {
	query.Lists = []string{"pods", "nodes", "deployments/"}
	snapshot := &cloud.Snapshot{}
	return snapshot, (&kube.Source{}).Read(t.Context(), cloud.Query{Kubernetes: []cloud.KubernetesQuery{query}}, snapshot)
}

func TestListsArePagedAndHoldNoSecret(t *testing.T) {
	serve(t)
	snapshot, err := read(t, cloud.KubernetesQuery{})
	if err != nil {
		t.Fatal(err)
	}
	lists := snapshot.Kubernetes[0].Lists
	if pods := string(lists["pods"].Data); !strings.Contains(pods, "first") || !strings.Contains(pods, "second") {
		t.Errorf("pods = %s, want both pages", pods)
	}
	if lists["nodes"].Status != cloud.Denied || !strings.Contains(string(lists["deployments/shop"].Data), "tffit/digest") {
		t.Errorf("want the nodes denied, and the deployments of the context's namespace: %+v", lists)
	}
	var saved bytes.Buffer
	if err := snapshot.Encode(&saved); err != nil || strings.Contains(saved.String(), secret) {
		t.Errorf("saved %s, %v", &saved, err)
	}
}

func TestProviderLogins(t *testing.T) {
	server := serve(t)
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	type block = map[string]string
	for name, c := range map[string]struct {
		login   block
		unknown []string
		want    string
	}{
		"a host and a token":                 {block{"host": server.URL, "token": secret, "cluster_ca_certificate": authority}, nil, "read"},
		"a wrong token":                      {block{"host": server.URL, "token": "other", "insecure": "true"}, nil, "refused the login"},
		"an untrusted server":                {block{"host": server.URL, "token": secret}, nil, "not trusted"},
		"a kubeconfig":                       {block{"config_path": os.Getenv("KUBECONFIG")}, nil, "read"},
		"an empty block ignores KUBECONFIG":  {nil, nil, "no cluster is configured"},
		"an unknown host ignores KUBECONFIG": {nil, []string{"host"}, "host cannot be told"},
		"an unknown token, the same server":  {block{"host": server.URL}, []string{"token"}, "read"},
		"an unknown token, another server":   {block{"host": server.URL + "/other"}, []string{"token"}, "token cannot be told"},
	} {
		snapshot, err := read(t, cloud.KubernetesQuery{Selector: cloud.KubernetesSelector{Provider: "kubernetes"}, Login: c.login, UnknownLogin: c.unknown})
		got := fmt.Sprint(err)
		if err == nil {
			got = snapshot.Kubernetes[0].Unreachable + string(snapshot.Kubernetes[0].Lists["pods"].Status)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNoClusterIsAnErrorOnlyWhenOneIsNeeded(t *testing.T) {
	isolate(t)
	if err := (&kube.Source{}).Read(t.Context(), cloud.Query{}, &cloud.Snapshot{}); err != nil {
		t.Errorf("with nothing to read: %v", err)
	}
	if _, err := read(t, cloud.KubernetesQuery{}); err == nil || !strings.Contains(err.Error(), "set KUBECONFIG") {
		t.Errorf("got %v", err)
	}
}
