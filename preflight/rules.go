package preflight

import (
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/aws"
	"github.com/tffit/tffit/preflight/internal/gce"
	"github.com/tffit/tffit/preflight/internal/kube"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/openstack"
	"github.com/tffit/tffit/preflight/report"
)

// Kubernetes comes last, since it adds questions about disks to the others'.
var clouds = []model.Cloud{openstack.Cloud, aws.Cloud, gce.Cloud, kube.Cloud}

// generalRules hold on every cloud.
var generalRules = []model.Rule{
	{Name: model.PlanIncomplete, Doc: `
Some resource that could consume capacity is missing from what was read: its
count is not known yet, the plan defers it, or its action is new to tffit. Such
a plan cannot pass.`},
	{Name: model.StaleSnapshot, Doc: `
With --max-age, a snapshot older than that cannot give a pass. Its findings
still count.`},
}

// Rules returns every rule, sorted by name.
func Rules() []report.Rule {
	byName := map[string]report.Rule{}
	add := func(rule model.Rule, heading string, clouds ...string) {
		all := byName[rule.Name]
		all.Name, all.Summary, all.Clouds = rule.Name, model.Summaries[rule.Name], append(all.Clouds, clouds...)
		all.Doc = strings.TrimSpace(all.Doc + "\n\n" + heading + strings.TrimSpace(rule.Doc))
		byName[rule.Name] = all
	}
	var names []string
	for _, kind := range clouds {
		names = append(names, kind.Name)
		for _, rule := range kind.Rules {
			add(rule, "On "+kind.Title+":\n\n", kind.Name)
		}
	}
	for _, rule := range generalRules {
		add(rule, "", names...)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b report.Rule) int { return strings.Compare(a.Name, b.Name) })
}
