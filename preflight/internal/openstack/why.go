package openstack

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// An Inquiry is preflight.WhyOptions, with the time at which the project was read.
type Inquiry struct {
	Subjects  []string
	Addresses map[string]string
	ResizeTo  string
	Now       time.Time
}

// The causes that are no rule's name.
const (
	groupRace        = "group-race"
	retriesExhausted = "retries-exhausted"
	bootVolumeFailed = "boot-volume-failed"
	networkFailed    = "network-failed"
	resizeFailed     = "resize-failed"
	stuck            = "stuck"
	otherCause       = "other"
)

// failures is the rule under which records that could not be read are reported.
const failures = "failures"

type investigator struct {
	*target
	Inquiry
	// cases is by what makes failures alike, in the order in which they were met.
	cases   map[string]*report.Case
	explain []func()
	result  report.Why
}

// Why explains the failures that an inquiry asks about.
func Why(o *cloud.OpenStack, inquiry Inquiry) (*report.Why, error) {
	w := &investigator{target: probing(o), Inquiry: inquiry, cases: map[string]*report.Case{}}
	w.noteUnread()
	if err := w.checkNames(); err != nil {
		return nil, err
	}
	for _, s := range inNameOrder(w.Servers.Data, func(s cloud.Server) string { return s.Name }) {
		if subject, asked := w.subject("server", s.ID, s.Name, s.Status); asked && !w.addServer(&s, subject) && len(w.Subjects) > 0 {
			w.result.Healthy = append(w.result.Healthy, subject)
		}
	}
	for _, v := range inNameOrder(w.Volumes.Data, func(v cloud.Volume) string { return v.Name }) {
		if subject, asked := w.subject("volume", v.ID, v.Name, v.Status); asked && !w.addVolume(v, subject) && len(w.Subjects) > 0 {
			w.result.Healthy = append(w.result.Healthy, subject)
		}
	}
	for _, explain := range w.explain {
		explain()
	}
	w.result.Survey = w.conclude(w.summary())
	return &w.result, nil
}

// inNameOrder puts worker-2 before worker-10.
func inNameOrder[T any](items []T, nameOf func(T) string) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int {
		x, y := nameOf(a), nameOf(b)
		return cmp.Or(strings.Compare(strings.TrimRight(x, "0123456789"), strings.TrimRight(y, "0123456789")), len(x)-len(y), strings.Compare(x, y))
	})
}

func (w *investigator) noteUnread() {
	if w.readable(w.Servers, failures, "the servers") && w.readable(w.Actions, failures, "the servers' actions, which show failed resizes,") &&
		len(w.Subjects) == 0 && len(w.Actions.Data) < len(w.Servers.Data) {
		w.check.Unchecked(failures, fmt.Sprintf("failed resizes were looked for in only %d of %d servers, the last to change",
			len(w.Actions.Data), len(w.Servers.Data)), "name the server")
	}
	if w.Volumes.Status != cloud.Absent && w.readable(w.Volumes, failures, "the volumes") && len(w.Volumes.Data) > 0 {
		w.readable(w.VolumeMessages, failures, "Cinder's messages")
	}
}

func (w *investigator) checkNames() error {
	if w.ResizeTo != "" && w.resizeFlavor() == nil {
		return noSuch("flavor", w.ResizeTo, names(w.Flavors.Data, func(f cloud.Flavor) string { return f.Name }))
	}
	known := slices.Concat(names(w.Servers.Data, func(s cloud.Server) string { return s.Name }), names(w.Volumes.Data, func(v cloud.Volume) string { return v.Name }))
	for _, wanted := range w.Subjects {
		switch {
		case slices.Contains(known, wanted), w.serversByID[wanted] != nil, slices.ContainsFunc(w.Volumes.Data, func(v cloud.Volume) bool { return v.ID == wanted }):
		case !w.Servers.OK() || !w.Volumes.OK() && w.Volumes.Status != cloud.Absent:
			w.check.Unchecked(failures, fmt.Sprintf("%s is not among what could be read", cmp.Or(w.Addresses[wanted], wanted)), "mend that, and ask again")
		case w.Addresses[wanted] != "":
			w.check.Unchecked(failures, fmt.Sprintf("%s is in the state, but project %s has nothing with its id", w.Addresses[wanted], w.Project),
				"check that the login is for that project and region, or refresh the state")
		default:
			return noSuch("server or volume", wanted, slices.DeleteFunc(known, func(name string) bool { return name == "" }))
		}
	}
	return nil
}

func (w *investigator) subject(kind, id, name, status string) (subject report.Subject, asked bool) {
	return report.Subject{Kind: kind, ID: id, Name: name, Status: status, Address: w.Addresses[id]},
		len(w.Subjects) == 0 || slices.Contains(w.Subjects, id) || slices.Contains(w.Subjects, name)
}

// overdue reports whether something has been under way for longer than the
// provider waits. What is asked about by name is not made to wait.
func (w *investigator) overdue(since string, patience time.Duration) bool {
	return len(w.Subjects) > 0 || w.Now.Sub(timeOf(since)) > patience
}

var anyID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// file adds a subject to the case of those that failed alike. The first one's
// explain runs once all are known.
func (w *investigator) file(subject report.Subject, cause, message string, likeness []any, explain func(*report.Case)) {
	key := fmt.Sprintf("%s %s %q %v", subject.Kind, cause, anyID.ReplaceAllString(message, ""), likeness)
	c := w.cases[key]
	if c == nil {
		c = &report.Case{Cause: cause, Message: message}
		w.cases[key], w.explain = c, append(w.explain, func() {
			explain(c)
			w.result.Cases = append(w.result.Cases, *c)
		})
	}
	c.Subjects = append(c.Subjects, subject)
}

func (w *investigator) summary() string {
	counts := map[string]int{}
	for _, c := range w.result.Cases {
		counts[c.Subjects[0].Kind] += len(c.Subjects)
	}
	var parts []string
	for _, kind := range sortedKeys(counts) {
		parts = append(parts, model.Count(counts[kind], kind))
	}
	switch {
	case len(w.result.Cases) == 1:
		return w.result.Cases[0].Summary
	case len(parts) > 0:
		return strings.Join(parts, " and ") + " failed or got stuck"
	case len(w.check.Gaps) > 0:
		return "nothing found, but not everything could be read"
	}
	return "nothing has failed or is stuck"
}

// forOperator writes all that someone with the logs and the capacity needs.
func (w *investigator) forOperator(c *report.Case, request string) {
	var ids []string
	for _, subject := range c.Subjects {
		if ids = append(ids, subject.ID); subject.RequestID != "" {
			ids[len(ids)-1] += " (" + subject.RequestID + ")"
		}
	}
	c.ForOperator = fmt.Sprintf("In project %s (%s), region %s, %s", w.Project, w.ProjectID, w.Region, c.Summary)
	if at := c.Subjects[0].At; at != "" {
		c.ForOperator += ", at " + at
	}
	if c.ForOperator += ": " + model.List(ids) + ". "; c.Message != "" {
		c.ForOperator += fmt.Sprintf("The cloud said %q. ", strings.TrimSuffix(c.Message, "."))
	}
	c.ForOperator += request
}

// tally counts the places without room by reason. Ruled out comes before full,
// since freeing room would not cure it.
func tally(p *model.Placing, rows []fit.Row) (filters []report.Filter) {
	var tallies []fit.Tally
	for _, row := range rows {
		if row.Fits > 0 {
			continue
		}
		at := slices.IndexFunc(tallies, func(t fit.Tally) bool { return t.Refusal == row.Refusal && t.Class == row.LimitedBy })
		if at < 0 {
			at, tallies = len(tallies), append(tallies, fit.Tally{Refusal: row.Refusal, Class: row.LimitedBy})
		}
		tallies[at].Bins++
		for _, supply := range row.Supplies {
			if supply.Class == row.LimitedBy {
				tallies[at].Need, tallies[at].MostFree = supply.Need, max(tallies[at].MostFree, supply.Free)
			}
		}
	}
	rank := func(t fit.Tally) int {
		return slices.Index([]bool{strings.HasPrefix(t.Refusal, "outside"), t.Refusal != "", true}, true)
	}
	slices.SortStableFunc(tallies, func(a, b fit.Tally) int { return cmp.Or(rank(a)-rank(b), b.Bins-a.Bins) })
	left := len(rows)
	for _, t := range tallies {
		reason, isCap := strings.CutPrefix(t.Class, model.Cap)
		if unit := p.Units[t.Class]; !isCap {
			reason = cmp.Or(t.Refusal, fmt.Sprintf("short of %s (need %s, most free %s)", t.Class, model.Amount(t.Need, unit), model.Amount(t.MostFree, unit)))
		}
		left -= t.Bins
		filters = append(filters, report.Filter{Reason: reason, Removed: t.Bins, Left: left})
	}
	return filters
}

func describeNow(p *model.Placing, request string, room *int, rows []fit.Row) *report.Now {
	return &report.Now{Request: request, Kind: p.Place, Total: len(rows), Filters: tally(p, rows), Room: room, Places: p.Table(rows)}
}

func roomFor(now *report.Now, wanted int) bool { return now.Room == nil || *now.Room >= wanted }
