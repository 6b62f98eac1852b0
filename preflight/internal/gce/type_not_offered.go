package gce

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/preflight/internal/model"
)

var typeNotOffered = model.Rule{Name: model.TypeNotOffered, Doc: `
The zone has no machine type of that name. For a regional group, none of its
zones has. Whether a zone has stock of a type that it offers, no API shows.`}

var customType = regexp.MustCompile(`^(?:\w+-)?custom-(\d{1,4})-\d+(?:-ext)?$`)

// series returns the first word of a machine type, such as "n2".
func series(machineType string) string {
	if first, _, _ := strings.Cut(machineType, "-"); first != "custom" {
		return first
	}
	return "n1"
}

// machineType returns a machine's type. Unless the machine is an old one, it
// reports why it cannot.
func (e *estate) machineType(m *machine) *cloud.GCEMachineType {
	if m.machineType == "" {
		return nil
	}
	var unread model.Section
	for _, zone := range m.zones {
		found := lookUp(e, m.Instance, link{place{m.link.project, zone}, "machineTypes", m.machineType}.path(), onMachineTypes)
		if found.Data != nil {
			return found.Data
		}
		if !found.OK() {
			unread = found
		}
	}
	// A custom type is in no list, and its name tells its size.
	if match := customType.FindStringSubmatch(m.machineType); match != nil {
		if !m.old && !m.typeInUse {
			e.check.Assume(fmt.Sprintf("%s offers the custom machine type %s", m.link.location, m.machineType))
		}
		cpus, _ := strconv.ParseInt(match[1], 10, 64)
		return &cloud.GCEMachineType{CPUs: cpus, MaxDisks: usualDiskLimit}
	}
	switch {
	case m.old:
	case len(m.zones) == 0:
		e.check.Unchecked(model.TypeNotOffered, "the zones of "+m.Address.Resource().String()+" are not known",
			"set distribution_policy_zones, or grant compute.regions.get", m.Instance)
	case unread != nil:
		e.check.Readable(unread, model.QuotaExceeded, "machine type "+m.machineType, "compute.machineTypes.get", m.Instance)
	case m.typeInUse:
		e.check.Unchecked(model.AttachmentLimit, "the Compute API does not describe machine type "+m.machineType,
			"accept it with --allow-unchecked "+model.AttachmentLimit, m.Instance)
	case e.projectIsNew(m.link.project):
		e.check.Unchecked(model.TypeNotOffered, "project "+m.link.project+" does not exist yet", "create it first with -target", m.Instance)
	default:
		e.check.Refuse(m.Instance, model.Refusal{
			Rule: model.TypeNotOffered, Summary: fmt.Sprintf("machine type %s is not offered in %s", m.machineType, m.link.location),
			Error: fmt.Sprintf("Machine type with name '%s' does not exist in zone '%s'.", m.machineType, m.zones[0]),
			Fix:   "Find a zone that has it: gcloud compute machine-types list --filter=name=" + shell.Word(m.machineType),
		})
	}
	return nil
}

func (e *estate) projectIsNew(project string) bool {
	for _, instance := range e.check.Instances {
		if instance.Action.Creates() && instance.Is("google_project") && instance.After.Get("project_id").Text() == project {
			return true
		}
	}
	return false
}
