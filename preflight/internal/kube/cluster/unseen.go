package cluster

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/kube/nodepool"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
)

// Unseen is what the plans do in ways that cannot be read. It counts for every cluster,
// since which one it is done to cannot always be told either.
type Unseen struct {
	// Unread has the gaps of the instances whose objects, or whose pods, cannot be told.
	Unread rule.Gaps
	// Narrowing has the parts of a plan that are missing, and that may leave pods less
	// room or ask for more of them.
	Narrowing []plan.Gap

	// installers names what may add objects.
	installers []string
	// vacating may remove workloads, and so may the resource that undecided names.
	vacating  []*apply.Instance
	undecided string
}

// AppliesObjects reports whether a resource type may apply an object that the rules read.
func AppliesObjects(resourceType string) bool {
	return object.KindOfResource(resourceType) != "" || object.HoldsManifests(resourceType) ||
		object.OtherInstallers[resourceType]
}

func newUnseen(changes *apply.Apply) *Unseen {
	u := &Unseen{}
	for _, instance := range changes.Instances {
		if instance.Is("aws_eks_addon") && instance.Action.Creates() {
			u.installers = append(u.installers, instance.Address.String())
		}
	}
	for _, p := range changes.Plans {
		for _, gap := range p.Gaps {
			u.addGap(gap)
		}
	}
	return u
}

func (u *Unseen) addGap(gap plan.Gap) {
	resourceType := gap.Address.Type
	switch {
	case resourceType == "" || AppliesObjects(resourceType):
		u.installers = append(u.installers, gapName(gap))
		if gap.Existing {
			u.undecided = gapName(gap)
		}
	case resourceType == "kubernetes_node_taint",
		strings.HasPrefix(resourceType, "kubernetes_horizontal_pod_autoscaler"),
		gap.Existing && nodepool.HoldsPools(resourceType):
		u.Narrowing = append(u.Narrowing, gap)
	}
}

func gapName(gap plan.Gap) string {
	if gap.Address.Type == "" {
		return cmp.Or(gap.Address.Module, "a part of the plan that is missing")
	}
	return gap.Address.String()
}

func (u *Unseen) add(instance *apply.Instance, contents object.Contents) {
	reason := contents.Hidden
	if slices.ContainsFunc(contents.Bystanders, (*object.Bystander).MakesPods) {
		const format = "%s has a pod template, but is of a kind that tffit does not know"
		reason = acceptIt.Because(format, instance.Address.Resource())
	}
	if reason != nil {
		u.Unread.Unchecked(reason, instance)
		u.installers = append(u.installers, instance.Address.String())
	}
	if contents.Vacates {
		u.vacating = append(u.vacating, instance)
	}
}

// MayInstall reports whether the plans may add objects that are not seen.
func (u *Unseen) MayInstall() bool { return len(u.installers) > 0 }

// mayVacate says why a pod of this namespace may go, or is nil.
func (u *Unseen) mayVacate(namespace string) rule.Reason {
	if u.undecided != "" {
		return mayGiveUpRoom(u.undecided)
	}
	for _, instance := range u.vacating {
		its := instance.Prior("namespace").Text()
		if its == "" || its == namespace {
			return mayGiveUpRoom(instance.Address)
		}
	}
	return nil
}

func mayGiveUpRoom(what any) rule.Reason { return Doubt("%s may give up room", what) }

// MayBring says why a missing object of these kinds could be there after all, or is nil.
func (c *Cluster) MayBring(kinds ...string) rule.Reason {
	switch {
	case c.Planned != nil:
		return applyFirst.Because("the new cluster may come with it")
	case c.Unseen.MayInstall():
		return applyFirst.Because("%s may install it", words.List(c.Unseen.installers))
	}
	for _, o := range c.Objects {
		if !o.Gone && o.Nameless && slices.Contains(kinds, o.Kind) {
			return applyFirst.Because("%s may get that name", o.Address)
		}
	}
	return nil
}

// Absence is why there is no such object. It is rule.Missing unless one may yet come.
func (c *Cluster) Absence(kind, name string) rule.Reason {
	doubt := c.MayBring(kind)
	if doubt != nil {
		return rule.Undecided{Question: "there will be a " + kind + " " + name, Doubt: doubt}
	}
	return rule.Missing{Noun: kind, Name: name}
}

// MayMakeOtherPods reports whether the plan may make pods that are not placed.
func (c *Cluster) MayMakeOtherPods() bool {
	watch := &rule.Watch{Reader: rule.Aside}
	isUnplaced := func(w *Workload) bool { return w.Unplaced != nil }
	return slices.ContainsFunc(c.Workloads.Get(watch), isUnplaced) || watch.MetGap || c.Unseen.MayInstall()
}
