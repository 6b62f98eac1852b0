package openstack_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/openstack"
)

func TestHistoryKeepsTheLastActionThatMatters(t *testing.T) {
	server := lab(t)
	server.Answer("/images/", http.StatusOK, `{"id": "image"}`)
	server.Answer("/os-instance-actions", http.StatusOK, `{"instanceActions": [{"action": "attach_volume", "message": null},
		{"action": "resize", "message": "Error", "request_id": "req-1", "start_time": "2026-01-02T03:04:05.000000"}, {"action": "create"}]}`)
	server.Answer("/os-instance-actions/req-1", http.StatusOK, `{"instanceAction": {"events": [{"event": "prepare", "result": "Success"},
		{"event": "cold_migrate", "result": "Error", "details": "No valid host.\nTraceback (most recent call last): private"}]}}`)
	server.Answer("/messages", http.StatusOK, `{"messages": [{"resource_uuid": "v", "user_message": "new", "created_at": "2026-01-02T00:00:00.000000"},
		{"resource_uuid": "v", "user_message": "old", "created_at": "2026-01-01T00:00:00.000000"}]}`)

	got := read(t, &openstack.Source{Cloud: "lab-member"}, cloud.OpenStackQuery{Servers: true, History: true})
	equal(t, "actions", got.Actions, cloud.Known(map[string]cloud.Action{got.Servers.Data[0].ID: {
		Name: "resize", RequestID: "req-1", Started: "2026-01-02T03:04:05Z", Failed: true, FailedSteps: []string{"cold_migrate"}, Detail: "No valid host.",
	}}))
	equal(t, "messages", got.VolumeMessages, cloud.Known(map[string]cloud.VolumeMessage{"v": {Text: "new", At: "2026-01-02T00:00:00Z"}}))
	equal(t, "image", got.Images[cloud.ImageByID(got.Servers.Data[0].ImageID)].Status, cloud.Read)

	server.Answer("/os-instance-actions", http.StatusForbidden, "")
	got = read(t, &openstack.Source{Cloud: "lab-member"}, cloud.OpenStackQuery{Servers: true, History: true})
	equal(t, "refused actions", got.Actions.Status, cloud.Denied)
}

func TestWhatACapacityFileHoldsIsNotAskedFor(t *testing.T) {
	server := lab(t)
	operator := read(t, &openstack.Source{Cloud: "lab-admin"}, everything())
	operator.Site, operator.NovaConf = "reached by another address", map[string]string{"cinder.cross_az_attach": "false"}
	file := (&cloud.Snapshot{TakenAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), OpenStack: []*cloud.OpenStack{operator}}).Capacity(false)
	server.Answer("changes-since=2026-01-02T03%3A04%3A05Z", http.StatusOK,
		`{"servers": [{"id": "gone", "status": "DELETED", "flavor": {}}, {"id": "changed", "status": "ACTIVE", "flavor": {}}]}`)
	asked := func() int {
		return count(server, "/placement") + count(server, "get_pools") + count(server, "availabilities")
	}
	before := asked()

	got := read(t, &openstack.Source{Cloud: "lab-member", Capacity: file}, cloud.OpenStackQuery{Hosts: true, Pools: true, Addresses: true})
	equal(t, "requests for capacity", asked(), before)
	equal(t, "settings", got.NovaConf, operator.NovaConf)
	equal(t, "own lists", []int{len(got.Servers.Data), len(got.Volumes.Data), len(got.DeletedServers.Data)}, []int{1, 1, 1})
}
