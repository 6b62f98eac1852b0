package cluster

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/preflight/internal/kube/nodepool"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// An Autoscaler is whatever may add nodes without the plan saying which.
type Autoscaler struct {
	// Doubt names it, and is nil if there is none.
	Doubt rule.Reason
	// Unconfirmed means that there seems to be none, but that its status was not read.
	Unconfirmed bool
	// likeExisting means that it adds only nodes like those that exist.
	likeExisting bool
}

var scalerName = regexp.MustCompile(`karpenter|cluster-autoscaler`)

func mayAddNodes(what any) rule.Reason { return Doubt("%s may add nodes", what) }

// findPlannedScaling says what in the plans, beside the pools that are modelled, may add
// nodes to the cluster or change them.
func (c *Cluster) findPlannedScaling() rule.Reason {
	for _, instance := range c.Changes.Instances {
		mayBeOurs := instance.Is(nodepool.ClusterTypes...) && (c.Planned == nil || c.Planned == instance)
		chart, _ := rule.Arg(instance, "chart").Literal()
		switch {
		case mayBeOurs && nodepool.MakesOwnNodes(instance):
			return Doubt("%s may make nodes on demand", instance.Address)
		case nodepool.ScalesUnseen(instance), instance.Is(object.HelmRelease) && instance.Changes() && scalerName.MatchString(chart):
			return mayAddNodes(instance.Address.Resource())
		}
	}
	for _, o := range c.Objects {
		if o.Demands() && o.Kind == "Deployment" && scalerName.MatchString(o.Typed.GetName()) {
			return mayAddNodes(o.ID())
		}
	}
	for _, p := range c.Changes.Plans {
		for _, gap := range p.Gaps {
			if gap.Address.Type == "" || nodepool.MayBeNodes(gap.Address.Type) {
				return mayAddNodes(gapName(gap))
			}
		}
	}
	for _, b := range c.Bystanders {
		doubt := b.NodeEdit().Doubt()
		if doubt != nil {
			return doubt
		}
	}
	if c.Planned != nil && len(c.Pools) == 0 {
		return Doubt("the plan shows no node pool of %s", c.Name)
	}
	return nil
}

// Autoscaler returns what may add nodes to the cluster.
func (c *Cluster) Autoscaler() Autoscaler {
	if c.plannedScaling != nil || c.Planned != nil {
		return Autoscaler{Doubt: c.plannedScaling}
	}
	nodes, _ := Live[*corev1.Node](c, "").Get(rule.Aside)
	if slices.ContainsFunc(nodes, nodepool.IsMadeOnDemand) {
		return Autoscaler{Doubt: Doubt("the cluster makes nodes on demand")}
	}
	denied := rule.Cure{Text: "let this identity get that ConfigMap; docs/kubernetes.md has the role"}
	read := rule.Read(c.saved.Autoscaler, "kube-system/cluster-autoscaler-status", denied)
	status, known := read.Get(rule.Aside)
	pods, _ := Live[*corev1.Pod](c, "").Get(rule.Aside)
	for _, pod := range pods {
		owner := object.OwnerOf(pod)
		// The status tells more of a Cluster Autoscaler than its pod does.
		isScaler := strings.Contains(owner.Name, "karpenter") || strings.Contains(owner.Name, "cluster-autoscaler") && !status.Running
		if owner.Kind == "Deployment" && isScaler {
			return Autoscaler{Doubt: mayAddNodes(owner)}
		}
	}
	switch {
	case status.Running:
		return Autoscaler{Doubt: mayAddNodes("the Cluster Autoscaler"), likeExisting: !status.EmptyGroups}
	case slices.ContainsFunc(nodes, nodepool.HidesAutoscaler):
		return Autoscaler{Doubt: read.Doubt()}
	}
	return Autoscaler{Unconfirmed: !known}
}

func (a Autoscaler) spares(nodes []*nodepool.Node, ofEachKind int) (spares []*nodepool.Node) {
	patterns := []*nodepool.Node{nodepool.Any()}
	if a.likeExisting {
		patterns = nil
		seen := map[string]bool{}
		for _, n := range nodes {
			bare := n.Twin("", true)
			likeness := fmt.Sprint(bare.Labels, bare.Spec.Taints)
			if !seen[likeness] {
				patterns = append(patterns, n)
			}
			seen[likeness] = true
		}
	}
	for _, pattern := range patterns {
		for range min(ofEachKind, max(nodepool.MostNodes/len(patterns), 1)) {
			spares = append(spares, pattern.Twin(fmt.Sprintf("(autoscaled %d)", len(spares)+1), true))
		}
	}
	return spares
}
