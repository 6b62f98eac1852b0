package project

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/openstack/cinder"
	"github.com/tffit/tffit/preflight/internal/openstack/nova"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// A Survey is a look at a project that has no plan, as in capacity and why. It
// gathers what could not be read.
type Survey struct {
	*Project
	check *rule.Check
}

// NewSurvey returns a survey with no gaps yet.
func NewSurvey(saved *cloud.OpenStack) *Survey {
	return &Survey{Project: New(saved), check: rule.NewCheck(apply.New(nil, apply.Phase{}), nil, rule.Full)}
}

// Under returns the Reader whose gaps go under this rule.
func (s *Survey) Under(kind rule.Kind) rule.Reader { return s.check.Pass(kind) }

// HasGaps reports whether anything could not be read.
func (s *Survey) HasGaps() bool { return len(s.check.Gaps) > 0 }

// Conclude returns the part that the reports of all surveys share.
func (s *Survey) Conclude(summary string) report.Survey {
	result := report.Survey{
		FormatVersion: report.FormatVersion,
		Summary:       summary,
		Assumptions:   slices.Sorted(slices.Values(s.check.Assumptions)),
		Target:        s.Target,
	}
	for _, gap := range s.check.Gaps {
		cure := gap.Reason.Cure()
		result.Unchecked = append(result.Unchecked, report.Unchecked{
			Rule:   gap.Rule,
			Reason: gap.Text,
			Cure:   cmp.Or(cure.InSurvey, cure.Text),
		})
	}
	return result
}

// Scheduler returns nil if the hosts could not be read. It files all that keeps their
// figures from being exact.
func (s *Survey) Scheduler(r rule.Reader) *nova.Scheduler {
	hosts, read := s.Hosts().Get(r)
	switch {
	case !read:
		return nil
	case hosts.NovaHidden != "":
		r.Unchecked(HostStateHidden(hosts))
	case hosts.FromStatistics:
		r.Unchecked(RatiosHidden)
	}
	// A survey's figures that are not exact are upper bounds.
	return nova.NewScheduler(hosts, s.Settings, nova.MostOvercommit)
}

// SurveyPools tells how many volumes of a request fit now. It reports false if the
// pools could not be read.
func (s *Survey) SurveyPools(r rule.Reader, request cinder.Request) (rule.Survey, bool) {
	pools, read := s.Pools().Get(r)
	if !read {
		return rule.Survey{}, false
	}
	types, _ := s.VolumeTypes().Get(rule.Aside)
	scheduler := cinder.NewScheduler(pools, types)
	if request.Type != nil && !scheduler.KnowsPoolsOf(request.Type) {
		r.Unchecked(PoolsOfTypeHidden(request.Type))
	}
	zones := []string{""}
	if request.Zone == "" {
		zones = cinder.DefaultZones(r, pools)
	}
	if len(zones) > 1 {
		r.Unchecked(DefaultZoneUnknown)
	}
	return scheduler.Survey(request, zones), true
}

// FlavorCalled returns the listed flavor with this name or id.
func FlavorCalled(wanted string, flavors []cloud.Flavor) (*cloud.Flavor, error) {
	var names []string
	for i, flavor := range flavors {
		if flavor.Name == wanted || flavor.ID == wanted {
			return &flavors[i], nil
		}
		names = append(names, flavor.Name)
	}
	return nil, NoSuch("flavor", wanted, names)
}

// NoSuch is the error for a name on the command line that the project does not know.
func NoSuch(noun, wanted string, known []string) error {
	nearest := words.Nearest(wanted, known)
	if nearest != "" {
		return fmt.Errorf("the project has no %s %q; did you mean %q?", noun, wanted, nearest)
	}
	return fmt.Errorf("the project has no %s %q; it has %s", noun, wanted, cmp.Or(words.List(known), "none"))
}

// TimeOf reads a time of the snapshot. It is zero for one that is not given.
func TimeOf(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text)
	return at
}
