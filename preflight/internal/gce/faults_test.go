package gce_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/gce"
	"github.com/tffit/tffit/internal/cloudtest"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestFaults(t *testing.T) {
	scenario := lab + "/scenarios/busy-project-pass"
	matrix := &cloudtest.Matrix{
		Healthy: ruletest.LabReplies(t, scenario+"/replies.json",
			func(r *http.Request, _ []byte) string { return r.URL.RequestURI() }),
		Empty: cloudtest.EmptyJSON,
		Link: func(reply []byte, address string) []byte {
			return cloudtest.EditLists(reply,
				func(page map[string]any, _ string) { page["nextPageToken"] = address + cloudtest.NextPage })
		},
		More: []cloudtest.Fault{cloudtest.Refusal("Google's own 404", false, http.StatusNotFound,
			`{"error": {"code": 404}}`)},
	}
	server := httptest.NewServer(matrix)
	defer server.Close()
	useEndpoint(t, server.URL)

	named := func(name string, changes ...*plan.Change) *plan.Plan { return &plan.Plan{Name: name, Changes: changes} }
	group := func(size int) *plan.Change { return google("compute_instance_group_manager.g", "", groupText(size)) }
	fromImage := `, "boot_disk": [{"initialize_params": [{"image": "global/images/base"}]}]`
	perZone := ruletest.WithState(`
data "google_compute_zones" "all" {}
resource "google_compute_disk" "d" {
  count = length(data.google_compute_zones.all.names)
  name  = uuid()
  type  = "pd-balanced"
  size  = 200
}`)(t)
	perZone.Name = "fail: a disk for each zone"
	matrix.Run(t, []*plan.Plan{
		named("pass: an instance and a group", vm("app", fromImage+using("spare", "")), group(2)),
		named("fail: the CPU quota", group(4)),
		named("fail: a held disk", vm("app", fromImage+using("data", "READ_ONLY"))),
		named("fail: a disk's name", newDisk("spare", "")),
		named("fail: an instance's name", vm("loader", `, "boot_disk": [{"source": "spare"}]`)),
		named("fail: a device in use", attach("spare", "loader", `, "device_name": "data"`)),
		named("fail: a disk that is not", attach("app", "loader", "")),
		perZone,
	}, func() cloud.Source { return &gce.Source{} })
}
