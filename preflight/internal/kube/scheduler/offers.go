package scheduler

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/preflight/internal/fit"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/words"
)

// offers returns what the shape would take on each node, or why it may not go there.
func (sc *scheduler) offers(s *shape, d demand) []fit.Offer {
	offers := make([]fit.Offer, len(sc.nodes))
	holdings := holdingsOf(s.Pod)
	classes := inOrder(holdings)
	// lackedBy has the nodes that would take the pod if they reported a class.
	lackedBy := map[class][]string{}
	reported := map[class]bool{}
	for bin, n := range sc.nodes {
		offer := &offers[bin]
		offer.Refusal = n.Refusal(s.Pod, sc.hopeful)
		if offer.Refusal == nil && s.Kind == "DaemonSet" && !slices.Contains(d.replicas, bin) {
			offer.Refusal = needsNone
		}
		if offer.Refusal != nil {
			continue
		}
		roomy := true
		var lacking class
		for _, c := range classes {
			_, has := sc.capacity(n, c)
			if !has {
				lacking = c
				continue
			}
			reported[c] = true
			stock := sc.nodeStock(bin, c, s.Workload)
			offer.Needs = append(offer.Needs, fit.Need{Amount: holdings[c], From: []int{stock}})
			roomy = roomy && sc.Stocks[stock].Free >= holdings[c]
		}
		if lacking.resource != "" {
			*offer = fit.Offer{Refusal: notAllocatable(lacking.resource)}
			if roomy {
				lackedBy[lacking] = append(lackedBy[lacking], n.Name)
			}
			continue
		}
		if s.Kind == "DaemonSet" {
			offer.Needs = append(offer.Needs, sc.single(bin, hasDaemon, s.Workload, 0))
		}
		offer.Needs = append(offer.Needs, sc.seats(s.Workload, bin)...)
		sc.addStorage(s, bin, offer, roomy)
	}
	for _, c := range classes {
		// That only some nodes have a device is usual.
		isUsual := reported[c] && s.Kind != "DaemonSet" &&
			(c.isDevice() || strings.HasPrefix(c.resource, corev1.ResourceHugePagesPrefix))
		if len(lackedBy[c]) > 0 && !isUsual {
			s.blame[NodeAllocatableMissing] = fmt.Sprintf(
				"The pod requests %s of %s, and status.allocatable has none on %s, however much is free there.",
				words.Amount(holdings[c], object.UnitOf(c.resource)), c.resource, words.List(lackedBy[c]))
		}
	}
	return offers
}
