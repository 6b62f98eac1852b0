package cloud_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tffit/tffit/cloud"
)

func saved(t *testing.T, name string) (*cloud.Snapshot, []byte) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../testdata/snapshots", name))
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := cloud.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return snapshot, data
}

func encoded(t *testing.T, snapshot *cloud.Snapshot) string {
	t.Helper()
	var text strings.Builder
	if err := snapshot.Encode(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestFilesOfVersionOneOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/snapshots/*.json")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		snapshot, data := saved(t, filepath.Base(path))
		var written, kept any
		if json.Unmarshal(data, &written) != nil || json.Unmarshal([]byte(encoded(t, snapshot)), &kept) != nil {
			t.Fatalf("%s is not JSON", path)
		}
		if diff := cmp.Diff(written, kept); diff != "" {
			t.Errorf("%s (-written +kept):\n%s", path, diff)
		}
	}
}

func TestACapacityFileHoldsNothingOfAProject(t *testing.T) {
	snapshot, _ := saved(t, "mixed-failed-admin.json")
	o := snapshot.OpenStack[0]
	o.Flavors.Data = append(o.Flavors.Data, cloud.Flavor{Name: "reserved-flavor", Private: true})
	before := encoded(t, snapshot)
	private := []string{o.ProjectID, o.UserID, o.Servers.Data[0].ID, o.Volumes.Data[0].ID, "10.0.0.0", `"private"`, "reserved-flavor", "quotas"}
	names := []string{"east1", "off1", "west1", "nfs", "storage@"}
	for _, hide := range []bool{false, true} {
		file := encoded(t, snapshot.Capacity(hide))
		for _, text := range private {
			if !strings.Contains(before, text) || strings.Contains(file, text) {
				t.Errorf("hide=%t: %s is in the file, or was never in the snapshot", hide, text)
			}
		}
		for _, name := range names {
			if strings.Contains(file, name) == hide {
				t.Errorf("hide=%t: wrong about showing %s", hide, name)
			}
		}
		if !strings.Contains(file, "203.0.113.0/24") {
			t.Errorf("hide=%t: the external network's use is missing", hide)
		}
	}
	if encoded(t, snapshot) != before {
		t.Error("the snapshot was changed")
	}
}

func TestACapacityFileIsMatchedByCatalogAndRegion(t *testing.T) {
	file := &cloud.Snapshot{OpenStack: []*cloud.OpenStack{{Site: "inside", Catalog: "a", Region: "one"}}}
	for name, c := range map[string]struct {
		target cloud.OpenStack
		want   bool
	}{
		"another address":        {cloud.OpenStack{Site: "outside", Catalog: "a", Region: "one"}, true},
		"no id in the catalog":   {cloud.OpenStack{Site: "inside", Region: "one"}, true},
		"another region":         {cloud.OpenStack{Site: "inside", Catalog: "a", Region: "two"}, false},
		"another cloud":          {cloud.OpenStack{Site: "outside", Region: "one"}, false},
		"another cloud's tunnel": {cloud.OpenStack{Site: "inside", Catalog: "b", Region: "one"}, false},
	} {
		if got := file.CapacityOf(&c.target) != nil; got != c.want {
			t.Errorf("%s: matched is %t", name, got)
		}
	}
}

func TestFetch(t *testing.T) {
	_, data := saved(t, "cluster-capacity.json")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Auth-Token")+r.Header.Get("Referer") != "" {
			t.Errorf("sent %v", r.Header)
		}
		switch r.URL.Path {
		case "/file":
			_, _ = w.Write(data)
		case "/moved":
			http.Redirect(w, r, "/file", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		case "/page":
			_, _ = io.WriteString(w, "<html>")
		case "/endless":
			for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
				_, err = w.Write(chunk)
			}
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{
		"/file": "", "/moved": "", "/loop": "redirected too often", "/page": "not a tffit snapshot", "/endless": "more than 64 MiB", "/gone": "404",
	} {
		address, _ := url.Parse(server.URL + path + "?signature=secret")
		switch snapshot, err := cloud.Fetch(t.Context(), address); {
		case want == "" && (err != nil || !snapshot.OpenStack[0].Hosts.OK()):
			t.Errorf("%s: %v", path, err)
		case want != "" && (err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret")):
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
