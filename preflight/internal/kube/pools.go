package kube

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A pool is a node pool of the plan.
type pool struct {
	*model.Instance
	// cluster is the value that names its cluster.
	cluster plan.Value
	// label holds name on each of its nodes.
	label, name string
	labels      map[string]string
	taints      []corev1.Taint
	machine     string
	zones       []string
	// count nodes will be there, and an autoscaler may go up to most. Managed
	// means that the cloud runs that autoscaler.
	count, most int
	managed     bool
	// maxPods is zero where it follows from the machine.
	maxPods int64
	// unknown names the arguments that are not known before the apply.
	unknown []string
	// foreign means that it may belong to another cluster.
	foreign bool
}

// pools returns the plan's node pools for this cluster, and what else in the
// plan may add nodes to it.
func (t *target) pools() (pools []*pool, scaler autoscaler) {
	if t.nodePools != nil {
		return t.nodePools, t.plannedScaler
	}
	pools = []*pool{}
	for _, instance := range t.check.Instances {
		switch {
		case instance.Is("aws_autoscaling_group", "aws_eks_fargate_profile") && instance.Action.Creates():
			scaler = autoscaler{instance.Address.String() + " may add nodes", true}
		case instance.Is(clusterTypes...) && (t.planned == nil || t.planned == instance) && makesOwnNodes(instance.After):
			scaler = autoscaler{instance.Address.String() + " makes nodes on demand", true}
		}
		for _, p := range poolsOf(instance) {
			if t.owns(p) {
				pools = append(pools, p)
			}
		}
	}
	if t.planned != nil && len(pools) == 0 && scaler.why == "" {
		scaler = autoscaler{"the plan shows no node pool of " + t.Name, true}
	}
	t.nodePools, t.plannedScaler = pools, scaler
	return pools, scaler
}

// owns reports whether the pool may be this cluster's, and marks it if that is in doubt.
func (t *target) owns(p *pool) bool {
	name, cluster := path.Base(p.cluster.Text()), p.Instance
	if !p.Is(clusterTypes...) {
		if cluster, _ = p.Linked(p.cluster, clusterTypes...); cluster == nil {
			cluster = t.clusterCalled(name, p.cluster.Pending())
		}
	}
	if t.planned != nil || cluster != nil && cluster.Action.Creates() {
		return cluster == t.planned
	}
	nodes := live[*corev1.Node](t, "nodes")
	hasNodes := slices.ContainsFunc(nodes, p.holds)
	words := strings.FieldsFunc(t.Name, func(r rune) bool { return strings.ContainsRune("/_@.:", r) })
	switch {
	case !p.Action.Creates() || hasNodes && p.Action == plan.Replace:
		return hasNodes || p.Stays() && slices.Contains(words, name)
	case slices.Contains(words, name):
	case slices.ContainsFunc(t.check.Instances, func(i *model.Instance) bool {
		return i.Is(clusterTypes...) && cluster != nil && i != cluster
	}):
		p.foreign = true
	default:
		t.check.Assume(fmt.Sprintf("%s belongs to the cluster %s", p.Address.Resource(), t.Name))
	}
	return true
}

// clusterCalled returns the plan's cluster of this name, or the one being made if the name is not known.
func (t *target) clusterCalled(name string, unknown bool) *model.Instance {
	if unknown {
		return t.planned
	}
	for _, instance := range t.check.Instances {
		if instance.Is(clusterTypes...) && instance.After.Get("name").Text() == name {
			return instance
		}
	}
	return nil
}

func (p *pool) holds(n *corev1.Node) bool { return p.name != "" && n.Labels[p.label] == p.name }

// doubts says, in clauses, what is not certain about the pool's nodes.
func (p *pool) doubts() (doubts []string) {
	address := p.Address.Resource()
	if p.foreign {
		doubts = append(doubts, fmt.Sprintf("%s may belong to another cluster", address))
	}
	if len(p.unknown) > 0 {
		doubts = append(doubts, fmt.Sprintf("%s of %s is not known before the apply", model.List(p.unknown), address))
	}
	if p.most > p.count && !p.managed {
		doubts = append(doubts, fmt.Sprintf("an autoscaler may grow %s to %d", address, p.most))
	}
	if _, known := machineSize(p.machine); !known && p.Stays() {
		return append(doubts, fmt.Sprintf("the size of the nodes of %s is not known", address))
	} else if p.Stays() {
		return append(doubts, fmt.Sprintf("what the new nodes of %s reserve and are labelled with is not known exactly", address))
	}
	return doubts
}

// change returns the nodes once the pool is as planned.
func (p *pool) change(nodes []*node, wanted int, hopeful bool) []*node {
	if !hopeful && (p.foreign || len(p.unknown) > 0 && p.Action.Creates()) {
		return nodes
	}
	if p.Action.Destroys() {
		old := pool{label: p.label, name: cmp.Or(p.Before.Get("node_group_name").Text(), p.Before.Get("name").Text())}
		nodes = slices.DeleteFunc(nodes, func(n *node) bool { return !n.isNew && old.holds(n.Node) })
	}
	if !p.Stays() {
		return nodes
	}
	pattern, have := p.newNode(hopeful), 0
	for i, n := range nodes {
		if !n.isNew && p.holds(n.Node) {
			if have++; p.Action == plan.Update {
				nodes[i] = p.updated(n, pattern)
			}
			pattern.allocatable, pattern.like = nodes[i].allocatable, n.Name
			pattern.Labels, pattern.Spec.Taints = nodes[i].Labels, nodes[i].Spec.Taints
		}
	}
	certain, most := p.count, p.count
	if p.Action == plan.NoOp {
		certain, most = have, have
	}
	if p.managed || hopeful {
		most = max(most, min(p.most, have+certain+wanted))
	}
	if len(p.unknown) > 0 && hopeful {
		most = max(most, have+wanted)
	}
	const mostNodes = 5000
	for i := have; i < min(most, mostNodes); i++ {
		made := pattern.twin(fmt.Sprintf("%s (new %d)", cmp.Or(p.name, p.Address.Name), i-have+1), i >= certain)
		if len(p.zones) > 0 {
			made.Labels[corev1.LabelTopologyZone] = p.zones[i%len(p.zones)]
		}
		nodes = append(nodes, made)
	}
	return nodes
}

// updated returns a node that exists with the pool's new labels, taints and machine.
func (p *pool) updated(n, pattern *node) *node {
	changed := *n
	changed.Node = n.DeepCopy()
	for _, before := range poolsIn(p.Instance, p.Before) {
		if before.name != p.name {
			continue
		}
		maps.DeleteFunc(changed.Labels, func(key, _ string) bool { return before.labels[key] != "" })
		changed.Spec.Taints = slices.DeleteFunc(changed.Spec.Taints, func(taint corev1.Taint) bool { return slices.Contains(before.taints, taint) })
		if before.machine != p.machine {
			changed.allocatable = pattern.allocatable
		}
	}
	maps.Copy(changed.Labels, p.labels)
	changed.Spec.Taints = append(changed.Spec.Taints, p.taints...)
	return &changed
}

func (p *pool) newNode(hopeful bool) *node {
	n := &node{Node: &corev1.Node{}, allocatable: p.allocatable(hopeful)}
	n.Labels, n.Spec.Taints = map[string]string{}, p.taints
	maps.Copy(n.Labels, p.labels)
	for key, value := range map[string]string{p.label: p.name, corev1.LabelInstanceTypeStable: p.machine} {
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
	pods := cmp.Or(p.maxPods, size.pods, 2*systemPods)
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
