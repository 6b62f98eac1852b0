package gce

import (
	"fmt"

	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var typeNotOffered = Rule{Kind: rule.TypeNotOffered, Run: checkMachineTypes, Doc: `
The zone has no machine type of that name. For a regional group, none of its
zones has. Whether a zone has stock of a type that it offers, no API shows.`}

func checkMachineTypes(pass *rule.Pass, asked *demand) {
	for _, m := range asked.machines.Get(pass) {
		if m.exists && !m.resized {
			continue
		}
		name, named := m.machineType.Get(pass, m.Instance)
		_, missing := m.size.Doubt().(rule.Missing)
		if !named || !missing {
			m.size.Get(pass, m.Instance)
			continue
		}
		zones, _ := m.zones.Get(pass, m.Instance)
		pass.Refuse(m.Instance, rule.Refusal{
			Summary: fmt.Sprintf("machine type %s is not offered in %s", name, m.link.location),
			Error:   fmt.Sprintf("Machine type with name '%s' does not exist in zone '%s'.", name, zones[0]),
			Fix:     "Find a zone that has it: gcloud compute machine-types list --filter=name=" + shell.Word(name),
		})
	}
}
