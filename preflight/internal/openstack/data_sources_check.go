package openstack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// reads yields the data sources that are still to be read, of the kinds we know.
func reads(apply *model.Apply) func(yield func(*model.Instance, dataSource) bool) {
	return func(yield func(*model.Instance, dataSource) bool) {
		for _, instance := range apply.Instances {
			if instance.Action != plan.Read {
				continue
			}
			if source, known := dataSources[instance.Address.Type]; known && !yield(instance, source) {
				return
			}
		}
	}
}

// checkDataSources reports those that will fail. It runs last, to say why one
// that left something unchecked has no answer.
func checkDataSources(c *model.Check) {
	for read, source := range reads(c.Apply) {
		o := c.Snapshot.FindOpenStack(readSelector(read.Change))
		if o == nil || anyPending(read.After) {
			continue
		}
		s := source.search(o, read.After)
		switch result := s.run(read.After); {
		case result.found != nil:
		case result.doubt != "":
			cure := "check a plan instead, or name the " + source.noun + " by its id"
			if s.from.State() == cloud.NotAsked {
				cure = model.RetakeCure
			}
			explainGaps(c, read, result.doubt, cure)
		case !mayChangeFirst(c.Apply, read, source):
			c.Target(report.Target{Cloud: "openstack", Name: o.Name, Region: o.Region, Project: o.Project})
			c.Refuse(read, readRefusal(o, read.After, source.noun, s.objects, result.matches))
		}
	}
}

// mayChangeFirst reports whether an apply may make or remove what the data
// source looks for before it is read. A provisioner can do anything.
func mayChangeFirst(apply *model.Apply, read *model.Instance, source dataSource) bool {
	if readWhenPlanned := read.Block.File != "" && len(read.Block.DependsOn) == 0; readWhenPlanned {
		return false
	}
	return len(read.Plan.Gaps) > 0 || slices.ContainsFunc(apply.Instances, func(other *model.Instance) bool {
		return other.Action != plan.NoOp &&
			(other.Is(source.makers...) || other.Is("null_resource", "terraform_data") || unmodelled[other.Address.Type] != "")
	})
}

func readRefusal(o *cloud.OpenStack, args plan.Value, noun string, all, matches []attributes) model.Refusal {
	nameOf := func(object attributes) string { return plan.ValueOf(object["name"]).Text() }
	if len(matches) > 0 {
		found := names(matches, func(object attributes) string { return fmt.Sprintf("%s (%s)", nameOf(object), object["id"]) })
		refusal := model.Refusal{
			Rule: model.NotFound, Summary: fmt.Sprintf("%s match %s", model.Count(len(matches), noun), printCriteria(args)),
			Evidence: "A data source needs exactly one, and finds " + model.List(found) + ".", Fix: "Narrow its arguments.",
		}
		if noun == "image" || noun == "snapshot" {
			refusal.Fix = "Narrow its arguments, or set most_recent = true."
		}
		return refusal
	}
	refusal := model.Refusal{Rule: model.NotFound, Summary: fmt.Sprintf("no %s matches %s", noun, printCriteria(args))}
	known := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names(all, nameOf)))), func(name string) bool { return name == "" })
	if len(known) > 0 {
		refusal.Evidence = fmt.Sprintf("Project %s can use: %s.", o.Project, model.List(known))
	}
	wanted := args.Get("name").Text()
	if nearest := model.Nearest(wanted, known); wanted != "" && cmp.Or(nearest, wanted) != wanted {
		refusal.Fix = fmt.Sprintf("Did you mean %q?", nearest)
	}
	return refusal
}

// explainGaps adds the reason under the rule of the first gap that may follow
// from the data source. One that nothing judged depends on is of no concern.
func explainGaps(c *model.Check, read *model.Instance, doubt, cure string) {
	block := read.Address.Block()
	dependsOnRead := func(instance *model.Instance) bool {
		return instance.Plan == read.Plan && linksTo(instance.After, block)
	}
	for _, gap := range c.Gaps {
		if slices.ContainsFunc(gap.About, dependsOnRead) {
			c.Unchecked(gap.Rule, fmt.Sprintf("%s could not be answered: %s", block, doubt), cure, read)
			return
		}
	}
}

func linksTo(value plan.Value, block string) bool {
	return slices.ContainsFunc(value.Links(), func(link plan.Link) bool { return link.Address.Block() == block }) ||
		slices.ContainsFunc(value.Items(), func(item plan.Value) bool { return linksTo(item, block) }) ||
		slices.ContainsFunc(value.Keys(), func(name string) bool { return linksTo(value.Get(name), block) })
}
