package why_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/internal/openstack/openstacktest"
	"github.com/tffit/tffit/preflight/report"
)

func explained(t *testing.T, snapshot *cloud.Snapshot, options preflight.WhyOptions) *report.Why {
	t.Helper()
	result, err := preflight.Why(snapshot, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func causes(why *report.Why) (list []string) {
	for _, c := range why.Cases {
		for _, subject := range c.Subjects {
			list = append(list, subject.Name+": "+c.Cause)
		}
	}
	return list
}

func TestWhyFindsEachKindOfFailure(t *testing.T) {
	workers := []string{"worker-1: no-valid-host", "worker-8: no-valid-host", "worker-9: no-valid-host"}
	for name, want := range map[string][]string{
		"cluster-failed-admin": workers, "cluster-failed-member": workers,
		"mixed-failed-admin":  {"db: no-valid-host", "mine: no-valid-host", "big: no-valid-backend", "data: other"},
		"mixed-failed-member": {"db: no-valid-host", "mine: resize-failed", "big: no-valid-backend", "data: other"},
	} {
		why := explained(t, openstacktest.SavedSnapshot(t, name), preflight.WhyOptions{})
		if diff := cmp.Diff(want, causes(why)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		first, member := why.Cases[0], strings.HasSuffix(name, "member")
		if (first.Now == nil) != member || (len(why.Unchecked) > 0) != member || !strings.Contains(first.ForOperator, first.Subjects[0].ID) {
			t.Errorf("%s: got %+v and %+v", name, first, why.Unchecked)
		}
	}
}

func TestWhyCountsWhatEachFilterRemoves(t *testing.T) {
	c := explained(t, openstacktest.SavedSnapshot(t, "mixed-failed-admin"), preflight.WhyOptions{Subjects: []string{"db"}}).Cases[0]
	want := []report.Filter{
		{Reason: "outside zone east", Removed: 1, Left: 4},
		{Reason: "too small (max_unit of MEMORY_MB is 8192)", Removed: 2, Left: 2},
		{Reason: "too small (max_unit of MEMORY_MB is 4096)", Removed: 1, Left: 1},
		{Reason: "service disabled", Removed: 1, Left: 0},
	}
	if diff := cmp.Diff(want, c.Now.Filters); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for _, text := range []string{"room for 1: west", "off1 can be enabled", "destroys the highest indexes"} {
		if !strings.Contains(fmt.Sprint(c.Advice), text) {
			t.Errorf("no %q in %q", text, c.Advice)
		}
	}
}

// The wordings are those that the lab's applies recorded.
func TestTheFaultDecidesTheCauseEvenOnAFullCloud(t *testing.T) {
	for fault, want := range map[string]string{
		"Quota exceeded for cores: Requested 2, but already used 7 of 7 cores":                                                                     "quota-exceeded",
		"Build of instance X aborted: VolumeLimitExceeded: Maximum number of volumes allowed (3) exceeded for quota 'volumes'.":                    "quota-exceeded",
		"Exceeded maximum number of retries. Exceeded max scheduling attempts 3. Last exception: Anti-affinity instance group policy was violated": "group-race",
		"Exceeded maximum number of retries. Exhausted all hosts available for retrying build failures for instance X.":                            "retries-exhausted",
		"Failed to allocate the network(s) with error No fixed IP addresses available for network: X, not rescheduling.":                           "address-exhausted",
		"Volume X did not finish being created even after we waited 3 seconds or 2 attempts. And its status is error.":                             "boot-volume-failed",
		"libvirtError": "other", "": "other",
	} {
		snapshot := openstacktest.SavedSnapshot(t, "cluster-failed-admin")
		servers := snapshot.OpenStack[0].Servers.Data
		s := &servers[slices.IndexFunc(servers, func(s cloud.Server) bool { return s.Name == "worker-1" })]
		s.Fault = fault
		delete(snapshot.OpenStack[0].Actions.Data, s.ID)
		if got := causes(explained(t, snapshot, preflight.WhyOptions{})); got[0] != "worker-1: "+want || got[1] != "worker-8: no-valid-host" {
			t.Errorf("%q: got %v, want %s", fault, got, want)
		}
	}
}

func TestAVolumeIsStuckOnceItIsOverdue(t *testing.T) {
	snapshot := openstacktest.SavedSnapshot(t, "mixed-failed-member")
	if got := causes(explained(t, snapshot, preflight.WhyOptions{Subjects: []string{"held"}})); !slices.Equal(got, []string{"held: stuck"}) {
		t.Errorf("by name: %v", got)
	}
	snapshot.TakenAt = snapshot.TakenAt.Add(time.Hour)
	if got := causes(explained(t, snapshot, preflight.WhyOptions{})); !slices.Contains(got, "held: stuck") {
		t.Errorf("an hour later: %v", got)
	}
}

func TestWhyDoesNotCallUnreadHealthy(t *testing.T) {
	snapshot := openstacktest.SavedSnapshot(t, "cluster-failed-admin")
	snapshot.OpenStack[0].Servers = cloud.Section[[]cloud.Server]{Status: cloud.Denied, Reason: "refused"}
	if why := explained(t, snapshot, preflight.WhyOptions{}); !strings.Contains(why.Summary, "not everything") || len(why.Unchecked) != 1 {
		t.Errorf("got %+v", why.Survey)
	}
}
