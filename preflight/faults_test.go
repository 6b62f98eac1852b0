package preflight_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/openstack"
	"github.com/tffit/tffit/internal/cloudtest"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

const recordedCloud = "../cloud/openstack/testdata/replies.json"

// lenient lets a fault lead to a request that was never recorded, which then fails too.
type lenient struct{ testing.TB }

func (lenient) Errorf(string, ...any) {}

// faultPlans are named for their true verdict on the recorded cloud.
func faultPlans(known *cloud.OpenStack) map[string][]*plan.Change {
	server := func(n int, flavor, more string) []*plan.Change {
		return creates("compute_instance_v2.node", n, `{"flavor_name": "`+flavor+`", "image_name": "debian", "network": [{"name": "private"}]`+more+`}`)
	}
	custom := func(size string) []*plan.Change {
		return append(creates("compute_flavor_v2.f", 1, `{"name": "custom", "vcpus": 1, `+size+`}`), server(1, "custom", "")...)
	}
	attach := func(flag bool) []*plan.Change {
		return creates("compute_volume_attach_v2.a", 1, fmt.Sprintf(`{"volume_id": %q, "multiattach": %v}`, known.Volumes.Data[0].ID, flag))
	}
	member := fmt.Sprintf(`, "scheduler_hints": [{"group": %q}]`, known.ServerGroups.Data[0].ID)
	return map[string][]*plan.Change{
		"pass: a server":           server(1, "fast", `, "key_pair": "deploy", "availability_zone": "east"`+member),
		"pass: a volume":           creates("blockstorage_volume_v3.v", 1, `{"size": 40, "volume_type": "shared", "availability_zone": "nova"}`),
		"pass: an attachment":      attach(true),
		"pass: addresses":          creates("networking_floatingip_v2.f", 9, `{"pool": "public"}`),
		"fail: too large":          custom(`"ram": 32500, "disk": 10`),
		"fail: only dead hosts":    custom(`"ram": 1024, "disk": 10, "extra_specs": {"trait:CUSTOM_SSD": "forbidden"}`),
		"fail: a full group":       server(3, "node", member),
		"fail: the image":          custom(`"ram": 1024, "disk": 4`),
		"fail: the cores quota":    server(2, "fast", ""),
		"fail: the port quota":     creates("networking_port_v2.p", 4, fmt.Sprintf(`{"network_id": %q}`, known.Ports.Data[0].NetworkID)),
		"fail: the type's quota":   creates("blockstorage_volume_v3.v", 1, `{"size": 41, "volume_type": "shared"}`),
		"fail: the pool":           creates("blockstorage_volume_v3.v", 1, `{"size": 170}`),
		"fail: the missing flag":   attach(false),
		"fail: too many addresses": creates("networking_floatingip_v2.f", 10, `{"pool": "public"}`),
	}
}

// A faultLab is one replay of the cloud, with its own entries in clouds.yaml.
type faultLab struct {
	*cloudtest.Server
	name  string
	fault atomic.Pointer[cloudtest.Interceptor]
}

func newFaultLabs(t *testing.T, count int) (labs []*faultLab) {
	clouds := "clouds:\n"
	for i := range count {
		lab := &faultLab{Server: cloudtest.Replay(lenient{t}, recordedCloud), name: fmt.Sprint("lab", i)}
		lab.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			fault := lab.fault.Load()
			return fault != nil && (*fault)(w, r)
		})
		labs, clouds = append(labs, lab), clouds+strings.ReplaceAll(strings.TrimPrefix(lab.CloudsYAML(), "clouds:\n"), "lab-", lab.name+"-")
	}
	path := filepath.Join(t.TempDir(), "clouds.yaml")
	if err := os.WriteFile(path, []byte(clouds), 0o600); err != nil {
		t.Fatal(err)
	}
	labs[0].Configure(t)
	t.Setenv("OS_CLIENT_CONFIG_FILE", path)
	return labs
}

func (l *faultLab) source() cloud.Source {
	return &openstack.Source{Cloud: l.name + "-member", AdminCloud: l.name + "-admin"}
}

// No fault in any request may turn a plan that fails into a pass, or one that
// fits into a fail.
func TestFaultsNeverTurnAVerdict(t *testing.T) {
	stranger := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a host outside the catalog was asked for %s", r.URL)
	}))
	defer stranger.Close()
	// Retries spend their time asleep, so many labs run at once.
	labs := newFaultLabs(t, 16)
	known := &cloud.Snapshot{}
	query := cloud.Query{OpenStack: []cloud.OpenStackQuery{{Volumes: true, ServerGroups: true, Ports: true}}}
	if err := labs[0].source().Read(t.Context(), query, known); err != nil {
		t.Fatal(err)
	}
	var plans []*plan.Plan
	for name, changes := range faultPlans(known.OpenStack[0]) {
		plans = append(plans, &plan.Plan{Name: name, Changes: changes})
	}
	healthy, err := preflight.Gather(t.Context(), plans, labs[1].source())
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range plans {
		if result := check(t, healthy, p); !strings.HasPrefix(p.Name, string(result.Verdict)) {
			t.Errorf("%s: %s without any fault: %s %v", p.Name, result.Verdict, result.Summary, result.Unchecked)
		}
	}
	if t.Failed() {
		return
	}
	var uris []string
	for _, request := range labs[1].Requests() {
		uris = append(uris, request.URI)
	}
	idle := make(chan *faultLab, len(labs))
	for _, lab := range labs {
		idle <- lab
	}
	var running sync.WaitGroup
	for _, uri := range slices.Compact(slices.Sorted(slices.Values(uris))) {
		for _, fault := range cloudtest.Faults(stranger.URL) {
			// No other answer contradicts these two lists, so an emptied one reads as not-found.
			if fault.Name == "empty list" && (strings.Contains(uri, "os-keypairs") || strings.Contains(uri, "name=debian")) {
				continue
			}
			lab := <-idle
			running.Go(func() {
				lab.tryFault(t, plans, uri, fault)
				idle <- lab
			})
		}
	}
	running.Wait()
}

func (l *faultLab) tryFault(t *testing.T, plans []*plan.Plan, uri string, fault cloudtest.Fault) {
	var struck atomic.Bool
	spoil := l.Spoil(uri, fault, &struck)
	l.fault.Store(&spoil)
	// Hundreds of sources would otherwise use up the file descriptors.
	defer l.CloseConnections()
	ctx := t.Context()
	if fault.Name == "hang" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	snapshot, err := preflight.Gather(ctx, plans, l.source())
	if !struck.Load() && ctx.Err() == nil {
		t.Errorf("%s was not asked for", uri)
	}
	if err != nil {
		return // Exit 1 is no verdict.
	}
	for _, p := range plans {
		result, err := preflight.Check([]*plan.Plan{p}, snapshot, preflight.Options{})
		if err != nil {
			t.Errorf("%s in %s: %v", fault.Name, uri, err)
		} else if fits := strings.HasPrefix(p.Name, "pass"); fits && result.Verdict == report.Fail || !fits && result.Verdict == report.Pass {
			t.Errorf("%s in %s: %q became %s: %s", fault.Name, uri, p.Name, result.Verdict, result.Summary)
		}
	}
}
