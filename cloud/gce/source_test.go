package gce

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tffit/tffit/cloud"
)

func TestDiskWithItsUsers(t *testing.T) {
	f := newFake(t)
	const base = "https://www.googleapis.com/compute/v1/"
	f.serve(dataDisk, say(`{"name": "data", "status": "READY", "sizeGb": "100", "type": "`+base+zone+`/diskTypes/pd-ssd",
		"users": ["`+base+zone+`/instances/a", "`+base+zone+`/instances/hidden"]}`))
	f.Handle("GET /compute/beta/"+dataDisk, say(`{"name": "data", "multiWriter": true}`))
	f.serve(zone+"/instances/a", say(`{"name": "a", "metadata": {"items": [{"value": "secret"}]},
		"disks": [{"source": "`+base+dataDisk+`", "mode": "READ_ONLY"}]}`))
	f.serve(zone+"/instances/hidden", refuse(http.StatusForbidden, "forbidden"))
	snapshot := mustRead(t, disks(dataDisk))
	multiWriter := true
	want := cloud.Known(&cloud.GCEDisk{Status: "READY", Type: "pd-ssd", SizeGB: 100, MultiWriter: &multiWriter, Users: []cloud.GCEDiskUser{
		{Instance: zone + "/instances/a", Mode: "READ_ONLY"}, {Instance: zone + "/instances/hidden"},
	}})
	if diff := cmp.Diff(want, snapshot.FindGCEDisk(dataDisk)); diff != "" {
		t.Error(diff)
	}
	var saved strings.Builder
	if err := snapshot.Encode(&saved); err != nil || strings.Contains(saved.String(), "secret") {
		t.Errorf("saved %s: %v", saved.String(), err)
	}
	asked := len(f.seen())
	if err := new(Source).Read(t.Context(), cloud.Query{GCE: []cloud.GCEQuery{disks(dataDisk)}}, snapshot); err != nil || len(f.seen()) != asked {
		t.Errorf("what was known was asked again: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	throttled := func(times int32) http.HandlerFunc {
		var calls atomic.Int32
		return func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1) <= times {
				refuse(http.StatusForbidden, "rateLimitExceeded")(w, r)
				return
			}
			say(`{"name": "data"}`)(w, r)
		}
	}
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		status  cloud.Status
		exists  bool
		reason  string
	}{
		"no such disk":        {refuse(http.StatusNotFound, "notFound"), cloud.Read, false, ""},
		"a proxy's 404":       {http.NotFound, cloud.Failed, false, "404"},
		"denied":              {refuse(http.StatusForbidden, "forbidden"), cloud.Denied, false, "403"},
		"the API is off":      {refuse(http.StatusForbidden, "accessNotConfigured"), cloud.Absent, false, "not enabled"},
		"throttled for a bit": {throttled(2), cloud.Read, true, ""},
		"throttled for good":  {throttled(3), cloud.Failed, false, "rate limit"},
		"not JSON":            {say("<html>"), cloud.Failed, false, "no sense"},
		"not a disk":          {say("{}"), cloud.Failed, false, "no sense"},
	} {
		t.Run(name, func(t *testing.T) {
			newFake(t).serve(dataDisk, test.handler)
			got := mustRead(t, disks(dataDisk)).FindGCEDisk(dataDisk)
			if got.Status != test.status || got.OK() && (got.Data != nil) != test.exists || !strings.Contains(got.Reason, test.reason) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestManyDisksAreListed(t *testing.T) {
	const many = mostGets + 2
	var paths []string
	for i := range many {
		paths = append(paths, fmt.Sprintf("%s/disks/d%d", zone, i))
	}
	// The pages hold one disk each, and lack the last that is asked for.
	page := func(w http.ResponseWriter, r *http.Request) {
		at, _ := strconv.Atoi(r.URL.Query().Get("pageToken"))
		next := strconv.Itoa(at + 1)
		if at == many-2 {
			next = ""
		}
		say(fmt.Sprintf(`{"items": [{"name": "d%d"}], "nextPageToken": %q}`, at, next))(w, r)
	}
	for name, test := range map[string]struct {
		list http.HandlerFunc
		// A disk that is missing or has no user is asked for twice.
		gets int
	}{
		"page by page": {page, 0},
		"a denied page": {func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("pageToken") == "3" {
				refuse(http.StatusForbidden, "forbidden")(w, r)
				return
			}
			page(w, r)
		}, 2 * many},
		"a page that repeats": {say(`{"nextPageToken": "again"}`), 2 * many},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			var gets atomic.Int32
			f.serve(zone+"/disks", test.list)
			f.serve(zone+"/disks/{name}", func(w http.ResponseWriter, r *http.Request) {
				if gets.Add(1); strings.HasSuffix(r.URL.Path, paths[many-1]) {
					refuse(http.StatusNotFound, "notFound")(w, r)
					return
				}
				say(`{"name": "d"}`)(w, r)
			})
			snapshot := mustRead(t, disks(paths...))
			for i, path := range paths {
				if got := snapshot.FindGCEDisk(path); !got.OK() || (got.Data != nil) != (i < many-1) {
					t.Errorf("%s: %+v", path, got)
				}
			}
			if int(gets.Load()) != test.gets {
				t.Errorf("%d gets, want %d", gets.Load(), test.gets)
			}
		})
	}
}

func TestZonesAndQuotas(t *testing.T) {
	f := newFake(t)
	f.serve("projects/p/zones", func(w http.ResponseWriter, r *http.Request) {
		say(map[string]string{
			"":     `{"items": [{"name": "a", "status": "UP"}], "nextPageToken": "more"}`,
			"more": `{"items": [{"name": "b", "status": "DOWN"}]}`,
		}[r.URL.Query().Get("pageToken")])(w, r)
	})
	f.serve("projects/p", say(`{"name": "p", "quotas": [{"metric": "CPUS", "limit": 8.0, "usage": 0.5}, {"metric": "ANY", "limit": 9.223372036854776e18}]}`))
	got := mustRead(t, cloud.GCEQuery{Zones: []string{"p"}, Scopes: []string{"projects/p"}}).GCE[0]
	if diff := cmp.Diff(map[string]string{"a": "UP", "b": "DOWN"}, got.Zones["p"].Data); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[string]cloud.Quota{"CPUS": {Limit: 8, Used: 1}, "ANY": {Limit: -1}}, got.Scopes["projects/p"].Data.Quotas); diff != "" {
		t.Error(diff)
	}
}

func TestNothingIsSentInVain(t *testing.T) {
	f := newFake(t)
	t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
	t.Setenv("CLOUDSDK_COMPUTE_ZONE", "r-one1-b")
	if got := mustRead(t, disks()).GCE[0]; got.Zone != "r-one1-b" {
		t.Errorf("the defaults are %+v", got)
	}
	t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "token")
	const odd = zone + "/disks/../../x?y"
	if got := mustRead(t, disks(odd)).FindGCEDisk(odd); got.Status != cloud.Failed || len(f.seen()) > 0 {
		t.Errorf("got %+v after %d requests", got, len(f.seen()))
	}
}

func TestOptionalQuery(t *testing.T) {
	f := newFake(t)
	f.serve(dataDisk, say(`{"name": "data"}`))
	t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
	var query cloud.Query
	path := cloud.GCEDiskPath("", "r-one1-a", "data")
	query.AskGCEDisk(path)
	if got := mustRead(t, query.GCE...).FindGCEDisk(path); got.Status != cloud.NoLogin || !strings.Contains(got.Reason, "no Google credentials") || len(f.seen()) > 0 {
		t.Errorf("without a login, got %+v after %d requests", got, len(f.seen()))
	}
	provider := cloud.GCEQuery{Selector: cloud.GCESelector{Provider: "google", Project: "p"}, Login: map[string]string{"access_token": "token"}}
	if got := mustRead(t, provider, query.GCE[0]).FindGCEDisk(path); got.Data == nil {
		t.Errorf("beside a provider, got %+v", got)
	}
}
