package gce

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tffit/tffit/cloud"
)

const (
	zone     = "projects/p/zones/r-one1-a"
	dataDisk = zone + "/disks/data"
)

// A fake stands in for the Compute API, the token services and the metadata service.
type fake struct {
	*http.ServeMux
	url string

	lock     sync.Mutex
	requests []*http.Request
}

func newFake(t *testing.T) *fake {
	f := &fake{ServeMux: http.NewServeMux()}
	f.Handle("/", refuse(http.StatusNotFound, "notFound"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.lock.Lock()
		f.requests = append(f.requests, r.Clone(r.Context()))
		f.lock.Unlock()
		f.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GOOGLE_") || strings.HasPrefix(name, "GCLOUD_") || strings.HasPrefix(name, "CLOUDSDK_") {
			t.Setenv(name, "")
		}
	}
	f.url = server.URL
	t.Setenv("HOME", t.TempDir())
	t.Setenv("APPDATA", t.TempDir())
	t.Setenv("GCE_METADATA_HOST", server.Listener.Addr().String())
	t.Setenv("GOOGLE_COMPUTE_CUSTOM_ENDPOINT", f.url+"/compute/v1/")
	t.Setenv("GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT", f.url+"/iam/")
	t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "secret-token")
	return f
}

func say(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, body)
	}
}

func refuse(status int, reason string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"error": {"code": %d, "message": "secret", "errors": [{"reason": %q}]}}`, status, reason)
	}
}

func (f *fake) serve(path string, handler http.HandlerFunc) {
	f.Handle("GET /compute/v1/"+path, handler)
}

func (f *fake) seen() []*http.Request {
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.requests
}

func read(t *testing.T, queries ...cloud.GCEQuery) (*cloud.Snapshot, error) {
	snapshot := &cloud.Snapshot{}
	source := &Source{pauses: []time.Duration{0, 0}}
	return snapshot, source.Read(t.Context(), cloud.Query{GCE: queries}, snapshot)
}

func mustRead(t *testing.T, queries ...cloud.GCEQuery) *cloud.Snapshot {
	t.Helper()
	snapshot, err := read(t, queries...)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func disks(paths ...string) cloud.GCEQuery {
	return cloud.GCEQuery{Selector: cloud.GCESelector{Provider: "google"}, Disks: paths}
}
