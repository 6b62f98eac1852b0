package openstack

import (
	"fmt"
	"math"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// checkProviderRace reports servers that race for one of a host's several
// providers of a class. Nova claims only the first that Placement offered, and
// gives the host up if another server took that one meanwhile.
func (sc *scheduler) checkProviderRace() {
	for shape := range sc.Shapes {
		class, sure := sc.sureRoom(sc.Shapes[shape])
		if class == "" {
			continue
		}
		var racers []*model.Instance
		for i, item := range sc.Items {
			if item.Shape == shape {
				racers = append(racers, sc.Owners[i])
			}
		}
		if int64(len(racers)) <= sure || sc.check.AtOnce(racers) < 2 {
			continue
		}
		sc.check.Report(&model.Finding{About: racers, Stage: model.AtScheduling, Cause: model.Race, Finding: report.Finding{
			Rule: model.NoValidHost, Severity: report.SeverityRisk, Error: sc.Error, Failing: 1, FailingMax: len(racers) - max(int(sure), 1),
			Summary: fmt.Sprintf("%d servers race for the same provider of %s", len(racers), class),
			Evidence: []string{fmt.Sprintf("There is room for all, but on several providers of one host. Nova tries only the first, "+
				"so of servers scheduled at once only %d are sure of a place.", sure)},
			Fix: "Create them one at a time, with -parallelism=1.",
		}})
	}
}

// sureRoom counts what fits before any host could have used up one provider. The
// class is empty if no host has a choice of providers.
func (sc *scheduler) sureRoom(shape fit.Shape) (class string, room int64) {
	for _, offer := range shape.Offers {
		if offer.Refusal != "" {
			continue
		}
		slots := int64(math.MaxInt32)
		for _, need := range offer.Needs {
			var least int64
			for _, stock := range need.From {
				if fits := sc.Stocks[stock].Free / need.Amount; fits > 0 && least > 0 {
					class, least = sc.Stocks[stock].Class, min(least, fits)
				} else if fits > 0 {
					least = fits
				}
			}
			slots = min(slots, least)
		}
		room += slots
	}
	return class, room
}
