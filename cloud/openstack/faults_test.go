package openstack_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/internal/cloudtest"
)

func answer(status int, body string) cloudtest.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

func hang(_ http.ResponseWriter, r *http.Request) bool {
	<-r.Context().Done()
	return true
}

// on confines a fault to the requests whose URI holds the text.
func on(text string, fault cloudtest.Interceptor) cloudtest.Interceptor {
	return func(w http.ResponseWriter, r *http.Request) bool {
		return strings.Contains(r.URL.RequestURI(), text) && fault(w, r)
	}
}

func once(fault cloudtest.Interceptor) cloudtest.Interceptor {
	var done atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) bool { return !done.Swap(true) && fault(w, r) }
}

func TestABadAnswerSpoilsOnlyItsSection(t *testing.T) {
	type unread = map[string]cloud.Status
	for _, c := range []struct {
		uri    string
		status int
		body   string
		want   unread
	}{
		{"flavors/detail", 403, "", unread{"flavors": cloud.Denied}},
		{"flavors/detail", 401, "", unread{"flavors": cloud.Failed}},
		{"flavors/detail", 404, "", unread{"flavors": cloud.Failed}},
		{"flavors/detail", 503, "", unread{"flavors": cloud.Failed}},
		{"flavors/detail", 200, "<html>Maintenance</html>", unread{"flavors": cloud.Failed}},
		{"flavors/detail", 200, `{"flavors": [{"id": "a"`, unread{"flavors": cloud.Failed}},
		{"flavors/detail", 200, `{}`, unread{"flavors": cloud.Failed}},
		{"flavors/detail", 200, `{"flavors": null}`, unread{"flavors": cloud.Failed}},
		{"flavors/detail", 200, `{"flavors": []}`, unread{"flavors": cloud.Denied}},
		{"servers/detail", 200, `{"servers": []}`, unread{"servers": cloud.Failed}},
		{"servers/detail", 200, `{"servers": [{"id": "a", "status": "UNKNOWN"}]}`, unread{"servers": cloud.Failed}},
		{"os-server-groups", 200, `{"server_groups": [{"id": "a"}]}`, unread{"groups": cloud.Failed}},
		{"os-aggregates", 200, `{"aggregates": []}`, unread{"hosts": cloud.Failed}},
		{"allocation_candidates", 500, "", unread{"hosts": cloud.Failed}},
		{"/inventories", 200, `{"inventories": {}}`, unread{"hosts": cloud.Failed}},
		{"/detail?user_id", 200, `{"quota_set": {}}`, unread{"compute quotas": cloud.Denied, "limits": cloud.Denied}},
		{"registered_limits", 200, `{"registered_limits": [], "truncated": true}`, unread{"limits": cloud.Failed}},
		{"volumes/detail", 200, `{"volumes": []}`, unread{"volumes": cloud.Failed}},
		{"types/default", 404, "", unread{"types": cloud.Failed}},
		{"get_pools", 200, `{"pools": []}`, unread{"pools": cloud.Denied}},
		{"usage=true", 200, `{"quota_set": {"volumes": 10, "gigabytes": 1000}}`, unread{"volume quotas": cloud.Denied}},
		{"/networks?", 200, `{"networks": []}`, unread{"networks": cloud.Failed, "addresses": cloud.Failed}},
		{"/subnets?", 200, `{"subnets": []}`, unread{"subnets": cloud.Failed}},
		{"ip-availabilities", 200, `{"network_ip_availabilities": []}`, unread{"addresses": cloud.Denied}},
		{"images?id=missing", 404, "", unread{"id:missing": cloud.Failed}},
	} {
		t.Run(fmt.Sprint(c.uri, c.status, c.body), func(t *testing.T) {
			lab(t).Answer(c.uri, c.status, c.body)
			equal(t, "unread", unreadSections(read(t, memberAndAdmin(), everything())), c.want)
		})
	}
}

func TestPassingFaultsLeaveNoTrace(t *testing.T) {
	for status, logins := range map[int]int{http.StatusUnauthorized: 2, http.StatusTooManyRequests: 1, http.StatusBadGateway: 1} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			server := lab(t)
			server.Intercept(on("os-keypairs", once(answer(status, ""))))
			equal(t, "key pairs", read(t, memberAndAdmin(), cloud.OpenStackQuery{KeyPairs: true}).KeyPairs, cloud.Known([]string{"deploy"}))
			equal(t, "logins", count(server, "auth/tokens"), logins)
		})
	}
}

func TestTheDeadlineFailsWhatIsStillUnread(t *testing.T) {
	lab(t).Intercept(on("os-keypairs", hang))
	source, query := memberAndAdmin(), cloud.OpenStackQuery{Flavors: true}
	var snapshot cloud.Snapshot
	readInto(t, source, &snapshot, query)
	query.KeyPairs = true
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := source.Read(ctx, cloud.Query{OpenStack: []cloud.OpenStackQuery{query}}, &snapshot); err != nil {
		t.Fatal(err)
	}
	equal(t, "key pairs", snapshot.OpenStack[0].KeyPairs, cloud.Section[[]string]{Status: cloud.Failed, Reason: "nova did not answer in time"})
}

func TestPaging(t *testing.T) {
	outsider := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a host outside the catalog was called") }))
	defer outsider.Close()
	page := func(name, next string) string {
		return fmt.Sprintf(`{"keypairs": [{"keypair": {"name": %q}}], "keypairs_links": [{"rel": "next", "href": %q}]}`, name, next)
	}
	nowhere := cloud.Section[[]string]{Status: cloud.Failed, Reason: "nova's pages of keypairs lead nowhere"}
	for name, c := range map[string]struct {
		second cloudtest.Interceptor
		want   cloud.Section[[]string]
	}{
		"to the end":     {answer(200, `{"keypairs": [{"keypair": {"name": "a"}}]}`), cloud.Known([]string{"a", "b"})},
		"in a loop":      {answer(200, page("a", "/?marker=b")), nowhere},
		"with no marker": {answer(200, page("a", outsider.URL)), nowhere},
		"by redirect": {func(w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, outsider.URL, http.StatusFound)
			return true
		}, cloud.Section[[]string]{Status: cloud.Failed, Reason: "nova redirected to a host that is not one of the cloud's endpoints"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := lab(t)
			server.Answer("os-keypairs", http.StatusOK, page("b", outsider.URL+"/os-keypairs?marker=b"))
			server.Intercept(on("os-keypairs?marker=b", c.second))
			equal(t, "key pairs", read(t, memberAndAdmin(), cloud.OpenStackQuery{KeyPairs: true}).KeyPairs, c.want)
		})
	}
}

func TestPagingOfImagesAndGroups(t *testing.T) {
	server := lab(t)
	server.Answer("/images", http.StatusOK, `{"images": [{"id": "a"}], "next": "/v2/images?marker=a"}`)
	server.Answer("marker=a", http.StatusOK, `{"images": [{"id": "b"}]}`)
	server.Answer("offset=1", http.StatusOK, `{"server_groups": [{"id": "second"}]}`)
	server.Answer("offset=2", http.StatusOK, `{"server_groups": []}`)
	target := read(t, memberAndAdmin(), cloud.OpenStackQuery{ServerGroups: true, Images: []string{cloud.AllImages}})
	equal(t, "images", target.Images[cloud.AllImages].Data, []cloud.Image{{ID: "a"}, {ID: "b"}})
	equal(t, "groups", len(target.ServerGroups.Data), 2)
}

func TestAnOldNova(t *testing.T) {
	server := lab(t)
	server.Answer("flavors/detail", http.StatusOK, `{"flavors": [{"id": "1", "name": "old", "vcpus": 1, "ram": 512, "swap": ""}]}`)
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		version := r.Header.Get("OpenStack-API-Version")
		return version != "" && version != "compute 2.1" && answer(http.StatusNotAcceptable, "")(w, r)
	})
	target := read(t, memberAndAdmin(), cloud.OpenStackQuery{Flavors: true, Servers: true})
	equal(t, "flavors", target.Flavors.Data, []cloud.Flavor{{ID: "1", Name: "old", VCPUs: 1, RAMMB: 512, SpecsHidden: true}})
	equal(t, "servers", target.Servers.Reason, "nova is older than its version 2.47")
}

func TestACloudWithoutCinderOrPlacement(t *testing.T) {
	lab(t)
	// An override may name a type of the catalog, here one that it lacks.
	block := settings{"cloud": "lab-admin", "endpoint_overrides.volumev3": "none", "endpoint_overrides.placement": "none"}
	query := cloud.OpenStackQuery{Selector: cloud.OpenStackSelector{Alias: "a"}, Login: block, Hosts: true, Volumes: true, Pools: true}
	target := read(t, memberAndAdmin(), query)
	equal(t, "unread", unreadSections(target), map[string]cloud.Status{"volumes": cloud.Absent, "pools": cloud.Absent})
	equal(t, "from statistics", target.Hosts.Data.FromStatistics, true)
}

func TestAFaultThatTheListOmitsIsFetched(t *testing.T) {
	server := lab(t)
	server.Answer("servers/detail", http.StatusOK, `{"servers": [{"id": "lost", "status": "ERROR", "flavor": {}}]}`)
	server.Answer("servers/lost", http.StatusOK, `{"server": {"fault": {"message": "No valid host was found.", "created": "then"}}}`)
	servers := read(t, memberAndAdmin(), cloud.OpenStackQuery{Servers: true}).Servers.Data
	equal(t, "fault", servers[0].Fault, "No valid host was found.")
}
