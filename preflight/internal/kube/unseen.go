package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// unseen is what the plans do in ways that cannot be read. It counts for every
// cluster, since which one it is done to cannot always be told either.
type unseen struct {
	// installers names what may add objects.
	installers []string
	// vacating may remove workloads, and so may the resource that undecided names.
	vacating  []*model.Instance
	undecided string
	// narrowing holds the gaps that may leave pods less room, or ask for more of them.
	narrowing []plan.Gap
}

// readUnseen also reports the parts that may make pods.
func readUnseen(c *model.Check, all []*delivery) (u unseen) {
	for _, d := range all {
		for _, instance := range d.hidden {
			reportHidden(c, instance, d.hiddenCause[instance])
			u.installers = append(u.installers, instance.Address.String())
		}
		for _, b := range d.bystanders {
			if b.makesPods() {
				c.Unchecked(model.NotModelled, fmt.Sprintf("%s has a pod template, but is of a kind that tffit does not know", b.Address.Resource()), acceptCure, b.Instance)
				u.installers = append(u.installers, b.Address.String())
			}
		}
		u.vacating = append(u.vacating, d.vacating...)
	}
	for _, instance := range c.Instances {
		if instance.Is("aws_eks_addon") && instance.Action.Creates() {
			u.installers = append(u.installers, instance.Address.String())
		}
	}
	for _, p := range c.Plans {
		for _, gap := range p.Gaps {
			if gap.Address.Type == "" || judges(gap.Address.Type) {
				if u.installers = append(u.installers, gapName(gap)); gap.Existing {
					u.undecided = gapName(gap)
				}
			} else if kind := gap.Address.Type; kind == "kubernetes_node_taint" || strings.HasPrefix(kind, "kubernetes_horizontal_pod_autoscaler") ||
				gap.Existing && (slices.Contains(poolTypes, kind) || kind == aksCluster) {
				u.narrowing = append(u.narrowing, gap)
			}
		}
	}
	return u
}

func gapName(gap plan.Gap) string {
	if gap.Address.Type == "" {
		return cmp.Or(gap.Address.Module, "a part of the plan that is missing")
	}
	return gap.Address.String()
}

const (
	acceptCure = "accept that with --allow-unchecked " + model.NotModelled
	laterCure  = "apply that first, then check again"
)

func reportHidden(c *model.Check, instance *model.Instance, argument string) {
	switch {
	case instance.Is(helmRelease):
		c.Unchecked(model.NotModelled, fmt.Sprintf("the plan does not hold the manifest of %s", instance.Address.Resource()),
			"turn on the helm provider's manifest experiment, or run `helm template ... | tffit check -`", instance)
	case otherInstallers[instance.Address.Type]:
		c.Unchecked(model.NotModelled, fmt.Sprintf("the objects of %s are not read", instance.Address.Resource()), "check them as YAML", instance)
	default:
		c.Unknown(model.PodUnschedulable, instance, argument)
	}
}

// mayVacate says why a pod of this namespace may go, or "".
func (u unseen) mayVacate(namespace string) string {
	if u.undecided != "" {
		return u.undecided + " may give up room"
	}
	for _, instance := range u.vacating {
		if own := instance.Before.Get("namespace").Text(); own == "" || own == namespace {
			return instance.Address.String() + " may give up room"
		}
	}
	return ""
}

// mayBring says why a missing object of these kinds could be there after all, or "".
func (t *target) mayBring(kindNames ...string) string {
	switch {
	case t.planned != nil:
		return "the new cluster may come with it"
	case len(t.unseen.installers) > 0:
		return model.List(t.unseen.installers) + " may install it"
	}
	for _, o := range t.objects {
		if !o.gone && slices.Contains(kindNames, o.kind) && (o.nameless || slices.Contains(o.unknown, "metadata.namespace")) {
			return fmt.Sprintf("%s may get that name", o.Address)
		}
	}
	return ""
}

// mayMakeOtherPods reports whether the plan may make pods that are not placed.
func (t *target) mayMakeOtherPods() bool {
	return len(t.unseen.installers) > 0 || slices.ContainsFunc(t.workloads, func(w *workload) bool { return w.unplaced }) ||
		slices.ContainsFunc(t.objects, func(o *object) bool { return !o.gone && kinds[o.kind].role == makesPods && !o.sound() })
}
