package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tffit/tffit/plan"
)

// change returns the nodes once the pool is as planned.
func (p *pool) change(nodes []*node, wanted int, hopeful bool) []*node {
	if p.Action.Destroys() {
		old := cmp.Or(p.before, p)
		nodes = slices.DeleteFunc(nodes, func(n *node) bool { return !n.isNew && old.holds(n.Node) })
	}
	if !p.Stays() || !hopeful && (p.foreign || len(p.unknown) > 0 && p.Action.Creates()) {
		return nodes
	}
	pattern := p.newNode(hopeful)
	var members, kept []*node
	for _, n := range nodes {
		if !n.isNew && p.holds(n.Node) {
			if p.shrinks() && !hopeful && len(members) >= p.count {
				continue
			}
			if p.Action == plan.Update {
				n = p.updated(n, pattern, hopeful)
			}
			members = append(members, n)
		}
		kept = append(kept, n)
	}
	have, certain := len(members), p.count
	if p.Action == plan.NoOp {
		certain = have
	}
	most := certain
	if p.managed || hopeful {
		most = max(most, min(p.most, have+certain+wanted))
	}
	if len(p.unknown) > 0 && hopeful {
		most = max(most, have+wanted)
	}
	const mostNodes = 5000
	for i := have; i < min(most, mostNodes); i++ {
		kept = append(kept, p.grow(pattern, members, i, i >= certain))
	}
	return kept
}

// grow returns the pool's node of this number. The zones take turns, and a node
// that the pool has there tells more of it than the pattern does.
func (p *pool) grow(pattern *node, members []*node, number int, spare bool) *node {
	zone, like := "", pattern
	if len(members) > 0 {
		like = members[number%len(members)]
	}
	if len(p.zones) > 0 {
		zone = p.zones[number%len(p.zones)]
	}
	made := like.twin(fmt.Sprintf("%s (new %d)", cmp.Or(p.name, p.Address.Name), number-len(members)+1), spare)
	if made.open = pattern.open; zone == "" {
		return made
	}
	// The cloud and its drivers repeat the zone under labels of their own.
	for key, value := range made.Labels {
		if value != "" && value == zoneIn(like.Labels) {
			made.Labels[key] = zone
		}
	}
	made.Labels[corev1.LabelTopologyZone], made.Labels["topology.gke.io/zone"] = zone, zone
	return made
}

// updated returns a node that exists with the pool's new labels, taints and machine.
func (p *pool) updated(n, pattern *node, hopeful bool) *node {
	changed := *n
	changed.Node = n.DeepCopy()
	if before := p.before; before != nil {
		maps.DeleteFunc(changed.Labels, func(key, _ string) bool { return labels.Set(before.labels).Has(key) })
		changed.Spec.Taints = slices.DeleteFunc(changed.Spec.Taints, func(taint corev1.Taint) bool { return slices.Contains(before.taints, taint) })
		if before.machine != p.machine {
			changed.allocatable = pattern.allocatable
		}
	}
	maps.Copy(changed.Labels, p.labels)
	changed.Spec.Taints = append(changed.Spec.Taints, p.taints...)
	// What is not known may be a taint.
	changed.Spec.Unschedulable = changed.Spec.Unschedulable || len(p.unknown) > 0 && !hopeful
	return &changed
}

func (p *pool) newNode(hopeful bool) *node {
	n := &node{Node: &corev1.Node{}, allocatable: p.allocatable(hopeful)}
	n.Labels, n.Spec.Taints = map[string]string{}, p.taints
	if maps.Copy(n.Labels, p.labels); !hopeful {
		n.Spec.Taints = slices.Concat(p.taints, p.mayTaint)
	}
	for key, value := range map[string]string{p.label: p.name, corev1.LabelInstanceTypeStable: p.machine, corev1.LabelArchStable: architectureOf(p.machine)} {
		if value != "" {
			n.Labels[key] = value
		}
	}
	n.open = func(key string) bool {
		domain, _, prefixed := strings.Cut(key, "/")
		return len(p.unknown) > 0 || key == "agentpool" || prefixed && slices.ContainsFunc(
			[]string{"kubernetes.io", "k8s.io", "k8s.aws", "aws.com", "amazonaws.com", "google.com", "gke.io", "azure.com", "nvidia.com"},
			func(cloudsOwn string) bool { return strings.HasSuffix(domain, cloudsOwn) })
	}
	return n
}

// allocatable is the whole machine when hopeful, and else what is left once the
// kubelet and the cloud's own pods have had a generous share.
func (p *pool) allocatable(hopeful bool) amounts {
	size, known := machineSize(p.machine)
	const gib, systemPods = 1 << 30, 8
	pods := cmp.Or(p.maxPods, p.usualPods, size.pods, 2*systemPods)
	switch {
	case hopeful && !known:
		return amounts{"cpu": endless, "memory": endless, "pods": cmp.Or(p.maxPods, 250)}
	case hopeful:
		return amounts{"cpu": size.cpus * 1000, "memory": size.mib << 20, "pods": cmp.Or(p.maxPods, 250)}
	case !known:
		return amounts{"pods": pods - systemPods}
	}
	return amounts{"cpu": size.cpus*950 - 600, "memory": size.mib<<20*3/4 - gib, "ephemeral-storage": 10 * gib, "pods": pods - systemPods}
}
