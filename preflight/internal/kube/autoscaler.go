package kube

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/plan"
)

// An autoscaler is whatever may add nodes without the plan saying which.
type autoscaler struct {
	// why is a clause, and is empty if there is none.
	why string
	// anyNode means that what it adds need not be like the nodes that exist.
	anyNode bool
}

// Machines that may join a cluster, and the node pools of providers that are not modelled.
var (
	machineTypes = set(`aws_instance aws_eks_fargate_profile google_compute_instance google_compute_instance_from_template
		openstack_compute_instance_v2 azurerm_linux_virtual_machine hcloud_server`)
	groupType  = regexp.MustCompile(`node_?(pool|group)(_v\d)?$|^aws_autoscaling_group$|instance_group_manager$|virtual_machine_scale_set$`)
	scalerName = regexp.MustCompile(`karpenter|cluster-autoscaler`)
)

// plannedScaling says what in the plans, beside the node pools that are
// modelled, may add nodes to the cluster or change them. It is a clause, or "".
func (t *target) plannedScaling() string {
	for _, i := range t.check.Instances {
		switch {
		case i.Is(clusterTypes...) && (t.planned == nil || t.planned == i) && makesOwnNodes(i.After):
			return i.Address.String() + " makes nodes on demand"
		case i.Address.Data || !i.Action.Creates() && i.Action != plan.Update || i.Is(poolTypes...):
		case machineTypes[i.Address.Type] && i.Action.Creates(), groupType.MatchString(i.Address.Type), changesInlinePools(i),
			i.Is(helmRelease) && scalerName.MatchString(i.After.Get("chart").Text()):
			return i.Address.Resource().String() + " may add nodes"
		}
	}
	for _, o := range t.objects {
		if o.demands() && o.kind == "Deployment" && scalerName.MatchString(o.typed.GetName()) {
			return o.id().String() + " may add nodes"
		}
	}
	for _, p := range t.check.Plans {
		for _, gap := range p.Gaps {
			if kind := gap.Address.Type; kind == "" || machineTypes[kind] || groupType.MatchString(kind) {
				return gapName(gap) + " may add nodes"
			}
		}
	}
	if _, editor := t.nodeEdits(); editor != nil {
		return editor.Address.String() + " may change any node"
	}
	return ""
}

func (t *target) autoscaler() autoscaler {
	if _, scaler := t.pools(); scaler.why != "" {
		return scaler
	}
	hidden := false
	for _, n := range live[*corev1.Node](t, "nodes") {
		if n.Labels["karpenter.sh/nodepool"] != "" || strings.HasPrefix(n.Name, "gk3-") ||
			slices.Contains([]string{"auto", "fargate"}, n.Labels["eks.amazonaws.com/compute-type"]) {
			return autoscaler{"the cluster makes nodes on demand", true}
		}
		hidden = hidden || n.Labels[gkePoolLabel] != "" || n.Labels[aksPoolLabel] != ""
	}
	for _, pod := range live[*corev1.Pod](t, "pods") {
		if owner := ownerOf(pod); owner.kind == "Deployment" &&
			(strings.Contains(owner.name, "karpenter") || strings.Contains(owner.name, "cluster-autoscaler") && !t.Autoscaler.Data.Running) {
			return autoscaler{owner.String() + " may add nodes", true}
		}
	}
	switch {
	case t.Autoscaler.Data.Running:
		return autoscaler{"the Cluster Autoscaler may add nodes", t.Autoscaler.Data.EmptyGroups}
	case hidden && !t.Autoscaler.OK():
		return autoscaler{"whether the cluster autoscales could not be read from kube-system/cluster-autoscaler-status", true}
	}
	return autoscaler{}
}

func (a autoscaler) spares(nodes []*node, count int) (spares []*node) {
	patterns := []*node{{
		Node: &corev1.Node{}, allocatable: amounts{"cpu": endless, "memory": endless, "pods": endless},
		open: func(key string) bool { return key != corev1.LabelHostname },
	}}
	if !a.anyNode {
		seen := map[string]bool{}
		patterns = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool {
			bare := n.twin("", true)
			likeness := fmt.Sprint(bare.Labels, bare.Spec.Taints)
			repeated := seen[likeness]
			seen[likeness] = true
			return repeated
		})
	}
	const mostInAll = 5000
	for _, pattern := range patterns {
		for range min(count, max(mostInAll/len(patterns), 1)) {
			spares = append(spares, pattern.twin(fmt.Sprintf("(autoscaled %d)", len(spares)+1), true))
		}
	}
	return spares
}
