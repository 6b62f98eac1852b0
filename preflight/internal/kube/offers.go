package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A stockKey names a stock of one bin, or with everywhere one that bins share.
type stockKey struct {
	bin   int
	class string
	of    any
}

const everywhere = -1

// The classes and reasons that are not a resource of the node.
const (
	slotsOf      = "attachments of "
	freeVolume   = model.Cap + "with no free volume to bind"
	onlyOnePod   = model.Cap + "ruled out by a ReadWriteOncePod claim in use"
	ownDaemon    = model.Cap + "running the DaemonSet already"
	outOfReach   = "out of reach of the pod's volume"
	noVolume     = "with no volume to bind"
	noneOf       = "reporting no allocatable "
	notForDaemon = "not in need of the DaemonSet's pod"
)

// A host port has this many units. A pod that binds every address takes them
// all, and one that binds a single address takes one.
const wholePort = 256

// holdingsOf returns what a pod takes of its node, volumes apart.
func holdingsOf(pod *corev1.Pod) amounts {
	holdings := requestsOf(pod)
	holdings["pods"] = 1
	for i, container := range containersOf(pod) {
		if i < len(pod.Spec.InitContainers) && container.RestartPolicy == nil {
			continue
		}
		for _, port := range container.Ports {
			class := fmt.Sprintf("%swith host port %d/%s taken", model.Cap, port.HostPort, cmp.Or(port.Protocol, corev1.ProtocolTCP))
			switch {
			case port.HostPort == 0:
			case port.HostIP == "" || port.HostIP == "0.0.0.0":
				holdings[class] = wholePort
			default:
				holdings[class], holdings[class+" on "+port.HostIP] = max(holdings[class], 1), wholePort
			}
		}
	}
	return holdings
}

// inOrder returns the classes of which something is taken, the usual ones first.
func inOrder(taken amounts) []string {
	rank := func(class string) int {
		return cmp.Or(map[string]int{"cpu": 1, "memory": 2, "pods": 3}[class], 4)
	}
	classes := slices.SortedFunc(maps.Keys(taken), func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	return slices.DeleteFunc(classes, func(class string) bool { return taken[class] <= 0 })
}

// stock returns a stock, which is measured when it is first asked for.
func (sc *scheduler) stock(key stockKey, measure func() (capacity, used int64)) int {
	stock, made := sc.stocks[key]
	if !made {
		capacity, used := measure()
		stock = sc.AddStock(key.class, capacity, capacity-used)
		sc.stocks[key], sc.Units[key.class] = stock, unitOf(key.class)
	}
	return stock
}

// resourceStock gives an early Job a stock of its own. The taker may be nil.
func (sc *scheduler) resourceStock(bin int, class string, taker *workload) int {
	key := stockKey{bin: bin, class: class}
	if sc.early[taker] {
		key.of = taker
	}
	return sc.stock(key, func() (capacity, used int64) {
		for _, r := range sc.residents[bin] {
			used += r.holdings[class]
		}
		capacity, _ = sc.capacity(sc.bins[bin], class)
		return capacity, used
	})
}

// capacity reports false if the node says nothing of the class.
func (sc *scheduler) capacity(n *node, class string) (amount int64, reported bool) {
	amount = n.allocatable[class]
	switch {
	case strings.HasPrefix(class, model.Cap):
		return wholePort, true
	case amount > 0:
		return amount, true
	case n.like == "":
		// Only a node that exists can tell what it has of other resources.
	case strings.Contains(class, "/") && sc.bringsDevices():
		sc.doubt("the plan may bring a device plugin for " + class)
	default:
		return 0, false
	}
	if sc.hopeful {
		return endless, true
	}
	return 0, true
}

func (t *target) bringsDevices() bool {
	return len(t.unseen.installers) > 0 || slices.ContainsFunc(t.workloads, func(w *workload) bool {
		return w.kind == "DaemonSet" && slices.ContainsFunc(w.pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.HostPath != nil && strings.Contains(v.HostPath.Path, "device-plugins")
		})
	})
}

func (sc *scheduler) offers(s *shape, d demand) []fit.Offer {
	offers, holdings := make([]fit.Offer, len(sc.bins)), holdingsOf(s.pod)
	classes, reported := inOrder(holdings), map[string]bool{}
	missing := map[string][]string{}
	for bin, n := range sc.bins {
		offer := &offers[bin]
		if offer.Refusal = n.refusal(s.pod, sc.hopeful); offer.Refusal == "" && s.kind == "DaemonSet" && !slices.Contains(d.replicas, bin) {
			offer.Refusal = notForDaemon
		}
		if offer.Refusal != "" {
			continue
		}
		roomy, lacks := true, ""
		for _, class := range classes {
			_, has := sc.capacity(n, class)
			if reported[class] = reported[class] || has; !has {
				lacks = class
				continue
			}
			stock := sc.resourceStock(bin, class, s.workload)
			offer.Needs = append(offer.Needs, fit.Need{Amount: holdings[class], From: []int{stock}})
			roomy = roomy && sc.Stocks[stock].Free >= holdings[class]
		}
		if lacks != "" {
			if *offer = (fit.Offer{Refusal: noneOf + lacks}); roomy {
				missing[lacks] = append(missing[lacks], n.Name)
			}
			continue
		}
		if s.kind == "DaemonSet" {
			offer.Needs = append(offer.Needs, sc.one(stockKey{bin, ownDaemon, s.workload}, 0))
		}
		offer.Needs = append(offer.Needs, sc.seats(s.workload, bin)...)
		sc.addStorage(s, bin, offer, roomy)
	}
	for _, class := range slices.Sorted(maps.Keys(missing)) {
		// That only some nodes have a device is usual.
		if !reported[class] || s.kind == "DaemonSet" || !strings.Contains(class, "/") && !strings.HasPrefix(class, corev1.ResourceHugePagesPrefix) {
			s.blame[model.NodeAllocatableMissing] = fmt.Sprintf("The pod requests %s of %s, and status.allocatable has none on %s, however much is free there.",
				model.Amount(holdings[class], unitOf(class)), class, model.List(missing[class]))
		}
	}
	return offers
}

// one is the need for a stock of a single unit.
func (sc *scheduler) one(key stockKey, used int64) fit.Need {
	return fit.Need{Amount: 1, From: []int{sc.stock(key, func() (_, _ int64) { return 1, used })}}
}
