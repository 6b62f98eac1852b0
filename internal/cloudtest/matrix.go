package cloudtest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// A Matrix is a handler that tries every fault on every request of a check.
// Healthy, Empty and Link are required.
type Matrix struct {
	// Healthy gives the true replies, to many clients at once. A fault may lead
	// to a request that it does not know, which it should refuse.
	Healthy http.Handler
	// Key names a request, in the same way in every run. A fault strikes all the
	// requests of one name. The default is the method, the path and the query.
	Key func(r *http.Request, body []byte) string
	// Empty returns a reply with its lists emptied, or nil if it has none.
	Empty func(reply []byte) []byte
	// Link returns a reply that goes on at the page NextPage, or nil if it has no
	// pages. A cloud that links by URL adds the token to the address.
	Link func(reply []byte, address string) []byte

	// More adds the faults of this cloud alone.
	More []Fault
	// Only, if set, picks the trials to run.
	Only func(key, fault string) bool
	// Partial means that the login does not see everything, so a plan may be
	// incomplete or a risk without any fault.
	Partial bool
	// AtOnce bounds the trials under way, for a cloud that is slow to answer.
	AtOnce int

	// trials maps the client's end of each connection to its *trial.
	trials sync.Map
}

// Enough to keep a core busy while most trials wait to retry.
const trialsAtOnce = 48

// Run checks the plans under every fault, each time with a new source. A plan's
// name starts with its true verdict. The plans are read for together and judged
// one by one.
func (m *Matrix) Run(t testing.TB, plans []*plan.Plan, source func() cloud.Source) {
	t.Helper()
	stranger := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a stranger was asked for %s", r.URL)
	}))
	defer stranger.Close()

	// The trials make much garbage and keep little.
	defer debug.SetGCPercent(debug.SetGCPercent(400))

	j := &judge{t: t, plans: plans}
	survey := &trial{}
	snapshot, err := m.gather(t, survey, plans, source())
	if err != nil {
		t.Fatalf("without any fault: %v", err)
	}
	healthy, sound := j.reports(snapshot), len(survey.seen) > 0
	for i, result := range healthy {
		if !isTrue(plans[i], result.Verdict) && (!m.Partial || isDefinite(result.Verdict)) {
			t.Errorf("without any fault, %q is %s: %s %v", plans[i].Name, result.Verdict, result.Summary, result.Unchecked)
			sound = false
		}
	}
	if !sound {
		t.Fatalf("no faults were tried on the %d requests", len(survey.seen))
	}

	trials := m.plan(survey.seen, m.faults(stranger.URL))
	var running errgroup.Group
	running.SetLimit(cmp.Or(m.AtOnce, trialsAtOnce))
	for _, tr := range trials {
		running.Go(func() error {
			snapshot, err := m.gather(t, tr, plans, source())
			switch {
			case !tr.hasStruck():
				t.Errorf("%s: the request was not made; is its key the same in every run?", tr)
			case tr.once && err != nil:
				t.Errorf("%s: not retried: %v", tr, err)
			case tr.once:
				j.unchanged(tr, snapshot, healthy)
			case err == nil:
				j.neverWrong(tr, snapshot)
			}
			return nil
		})
	}
	_ = running.Wait()
	t.Logf("%d trials on %d requests, for %d plans", len(trials), len(survey.seen), len(plans))
}

func (m *Matrix) plan(seen map[string][]exchange, faults []Fault) (trials []*trial) {
	once := make([][]string, len(faults))
	for _, key := range slices.Sorted(maps.Keys(seen)) {
		for i, fault := range faults {
			if m.Only != nil && !m.Only(key, fault.Name) || !slices.ContainsFunc(seen[key], fault.changes) {
				continue
			}
			trials = append(trials, &trial{keys: []string{key}, fault: fault})
			if fault.Passing {
				once[i] = append(once[i], key)
			}
		}
	}
	// No number of first strikes may leave a trace, so one trial has them all.
	for i, keys := range once {
		if keys != nil {
			trials = append(trials, &trial{keys: keys, fault: faults[i], once: true})
		}
	}
	return trials
}

func (f Fault) changes(e exchange) bool {
	if f.edit == nil {
		return true
	}
	edited := f.edit(e.request, e.reply)
	return edited != nil && !bytes.Equal(edited, e.reply)
}

func isDefinite(verdict report.Verdict) bool { return verdict == report.Pass || verdict == report.Fail }

func isTrue(p *plan.Plan, verdict report.Verdict) bool {
	return strings.HasPrefix(p.Name, string(verdict))
}

// A judge checks the plans once for each different snapshot: most faults leave
// one that another has left before.
type judge struct {
	t      testing.TB
	plans  []*plan.Plan
	judged sync.Map
}

func (j *judge) reports(snapshot *cloud.Snapshot) []*report.Report {
	timeless := *snapshot
	timeless.TakenAt = time.Time{}
	content, err := json.Marshal(&timeless)
	if err != nil {
		j.t.Error(err)
	}
	reports, _ := j.judged.LoadOrStore(sha256.Sum256(content), sync.OnceValue(func() (reports []*report.Report) {
		for _, p := range j.plans {
			result, err := preflight.Check([]*plan.Plan{p}, snapshot, preflight.Options{})
			if err != nil {
				j.t.Errorf("%q: %v", p.Name, err)
				result = &report.Report{Verdict: report.Incomplete}
			}
			reports = append(reports, result)
		}
		return reports
	}))
	return reports.(func() []*report.Report)()
}

func (j *judge) neverWrong(tr *trial, snapshot *cloud.Snapshot) {
	for i, result := range j.reports(snapshot) {
		if isDefinite(result.Verdict) && !isTrue(j.plans[i], result.Verdict) {
			j.t.Errorf("%s: %q became %s: %s", tr, j.plans[i].Name, result.Verdict, result.Summary)
		}
	}
}

func (j *judge) unchanged(tr *trial, snapshot *cloud.Snapshot, healthy []*report.Report) {
	for i, result := range j.reports(snapshot) {
		if result.Verdict != healthy[i].Verdict {
			j.t.Errorf("%s: not retried: %q became %s: %s %v", tr, j.plans[i].Name, result.Verdict, result.Summary, result.Unchecked)
		}
	}
}
