package kube

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A delivery is all that the plans send through one provider block.
type delivery struct {
	*destination
	objects    []*object
	bystanders []*bystander
	// hidden holds the instances whose objects cannot be told, and hiddenCause the argument that hides each.
	hidden      []*model.Instance
	hiddenCause map[*model.Instance]string
	// vacating holds those that may remove objects that cannot be told.
	vacating []*model.Instance
}

func (d *delivery) demands() bool { return slices.ContainsFunc(d.objects, (*object).demands) }

func deliveries(apply *model.Apply) (list []*delivery) {
	byProvider := map[*plan.Provider]*delivery{}
	for _, instance := range apply.Instances {
		c := contentsOf(instance)
		if len(c.objects)+len(c.bystanders) == 0 && c.hiddenBy == "" && !c.vacates {
			continue
		}
		d := byProvider[instance.Block.Provider]
		if d == nil {
			d = &delivery{destination: destinationOf(apply, instance), hiddenCause: map[*model.Instance]string{}}
			byProvider[instance.Block.Provider], list = d, append(list, d)
		}
		d.objects, d.bystanders = append(d.objects, c.objects...), append(d.bystanders, c.bystanders...)
		if c.hiddenBy != "" {
			d.hidden, d.hiddenCause[instance] = append(d.hidden, instance), c.hiddenBy
		}
		if c.vacates {
			d.vacating = append(d.vacating, instance)
		}
	}
	return list
}
