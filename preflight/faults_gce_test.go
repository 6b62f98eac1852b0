package preflight_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/gce"
	"github.com/tffit/tffit/internal/cloudtest"
	"github.com/tffit/tffit/plan"
)

func TestGCEFaults(t *testing.T) {
	const scenario = gceLab + "/scenarios/busy-project-pass"
	matrix := &cloudtest.Matrix{
		Healthy: labReplies(t, scenario+"/replies.json", func(r *http.Request, _ []byte) string { return r.URL.RequestURI() }),
		Empty:   cloudtest.EmptyJSON,
		Link: func(reply []byte, address string) []byte {
			return cloudtest.EditLists(reply, func(page map[string]any, _ string) { page["nextPageToken"] = address + cloudtest.NextPage })
		},
		More: []cloudtest.Fault{cloudtest.Refusal("Google's own 404", false, http.StatusNotFound, `{"error": {"code": 404}}`)},
	}
	server := httptest.NewServer(matrix)
	defer server.Close()
	useGCE(t, server.URL)

	named := func(name string, changes ...*plan.Change) *plan.Plan { return &plan.Plan{Name: name, Changes: changes} }
	group := func(size int) *plan.Change { return google("compute_instance_group_manager.g", "", gceGroupText(size)) }
	fromImage := `, "boot_disk": [{"initialize_params": [{"image": "global/images/base"}]}]`
	perZone := withState(t, `
data "google_compute_zones" "all" {}
resource "google_compute_disk" "d" {
  count = length(data.google_compute_zones.all.names)
  name  = uuid()
  type  = "pd-balanced"
  size  = 200
}`)
	perZone.Name = "fail: a disk for each zone"
	matrix.Run(t, []*plan.Plan{
		named("pass: an instance and a group", gceVM("app", fromImage+gceUsing("spare", "")), group(2)),
		named("fail: the CPU quota", group(4)),
		named("fail: a held disk", gceVM("app", fromImage+gceUsing("data", "READ_ONLY"))),
		named("fail: a disk's name", gceDisk("spare", "")),
		named("fail: an instance's name", gceVM("loader", `, "boot_disk": [{"source": "spare"}]`)),
		named("fail: a device in use", gceAttach("spare", "loader", `, "device_name": "data"`)),
		named("fail: a disk that is not", gceAttach("app", "loader", "")),
		perZone,
	}, func() cloud.Source { return &gce.Source{} })
}
