package kube

import (
	"fmt"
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
	// maxPods is zero where the plan does not set it. usualPods is then the cloud's
	// lowest default, or zero if that follows from the machine.
	maxPods, usualPods int64
	// mayTaint holds the taints that the cloud may add.
	mayTaint []corev1.Taint
	// before is the pool as the state has it, or nil.
	before *pool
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
		for _, p := range t.poolsOf(instance) {
			if t.owns(p) {
				pools = append(pools, p)
			}
		}
	}
	scaler = autoscaler{t.plannedScaling(), true}
	if t.planned != nil && len(pools) == 0 && scaler.why == "" {
		scaler.why = "the plan shows no node pool of " + t.Name
	}
	t.nodePools, t.plannedScaler = pools, scaler
	return pools, scaler
}

// owns reports whether the pool may be this cluster's, and marks it if that is in doubt.
func (t *target) owns(p *pool) bool {
	name, cluster := path.Base(p.cluster.Text()), t.clusterOf(p)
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

// clusterOf returns the resource of the pool's cluster, or nil.
func (t *target) clusterOf(p *pool) *model.Instance {
	if p.Is(clusterTypes...) {
		return p.Instance
	}
	if linked, _ := p.Linked(p.cluster, clusterTypes...); linked != nil {
		return linked
	}
	return t.clusterCalled(path.Base(p.cluster.Text()), p.cluster.Pending())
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

func (p *pool) shrinks() bool {
	return p.Action == plan.Update && p.before != nil && p.count < p.before.count
}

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
	if p.shrinks() {
		doubts = append(doubts, fmt.Sprintf("which nodes %s gives up is not known", address))
	}
	if _, known := machineSize(p.machine); !known && p.Stays() {
		return append(doubts, fmt.Sprintf("the size of the nodes of %s is not known", address))
	} else if p.Stays() {
		return append(doubts, fmt.Sprintf("what the new nodes of %s reserve and are labelled with is not known exactly", address))
	}
	return doubts
}
