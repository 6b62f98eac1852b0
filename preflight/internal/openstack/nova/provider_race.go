package nova

import (
	"fmt"
	"math"
	"slices"

	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/fit"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// ProviderRaces finds servers that race for one of a host's several providers of a
// class. Nova claims only the first that Placement offered, and gives the host up if
// another server took that one meanwhile.
func (s *Scheduler) ProviderRaces(changes *apply.Apply) (findings []*rule.Finding) {
	for shape := range s.Shapes {
		class, sure := s.sureRoom(s.Shapes[shape])
		if class == "" {
			continue
		}
		var racers []*apply.Instance
		for i, item := range s.Items {
			if item.Shape == shape {
				racers = append(racers, s.Owners[i])
			}
		}
		if len(racers) <= sure || changes.AtOnce(racers) < 2 {
			continue
		}
		finding := &rule.Finding{About: racers, Stage: rule.AtScheduling, Cause: rule.Race}
		finding.Severity = report.SeverityRisk
		finding.Summary = fmt.Sprintf("%d servers race for the same provider of %s", len(racers), class)
		finding.Evidence = []string{fmt.Sprintf("There is room for all, but on several providers of one host. "+
			"Nova tries only the first, so of servers scheduled at once only %d are sure of a place.", sure)}
		finding.Error = s.Error
		finding.Fix = "Create them one at a time, with -parallelism=1."
		finding.Failing = 1
		finding.FailingMax = len(racers) - max(sure, 1)
		findings = append(findings, finding)
	}
	return findings
}

// sureRoom counts what fits before any host could have used up one provider. The
// class is empty if no host has a choice of providers.
func (s *Scheduler) sureRoom(shape fit.Shape) (class string, room int) {
	for _, offer := range shape.Offers {
		if offer.Refusal != nil {
			continue
		}
		onHost := int64(math.MaxInt32)
		for _, need := range offer.Needs {
			rooms := s.roomByProvider(need)
			if len(rooms) == 0 {
				onHost = 0
				continue
			}
			if len(rooms) > 1 {
				class = s.Stocks[need.From[0]].Class
			}
			onHost = min(onHost, slices.Min(rooms))
		}
		room += int(onHost)
	}
	return class, room
}

// roomByProvider leaves out the providers that are full.
func (s *Scheduler) roomByProvider(need fit.Need) (rooms []int64) {
	for _, stock := range need.From {
		fits := s.Stocks[stock].Free / need.Amount
		if fits > 0 {
			rooms = append(rooms, fits)
		}
	}
	return rooms
}
