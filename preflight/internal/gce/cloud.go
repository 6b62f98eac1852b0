// Package gce judges Compute Engine resources.
//
// An estate first turns the instances into disks, machines and attachments,
// looking up what they name. Each rule then reads those, in a file of its own.
// What the rules look up is also what is asked of the cloud, so the two cannot
// drift apart.
package gce

import (
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// Cloud is Compute Engine.
var Cloud = model.Cloud{
	Name: "gce", Title: "Compute Engine",
	Rules: []model.Rule{
		quotaExceeded, volumeNotAvailable, multiAttachConflict, volumeZoneMismatch, attachmentLimit, deviceInUse,
		nameInUse, invalidVolume, typeNotOffered, notFound, notModelled,
	},
	Judges: judges,
	Needs:  needs,
	Answer: answer,
	Check:  func(c *model.Check) { newEstate(c).judge() },
}

const (
	zonalDiskType     = "google_compute_disk"
	regionalDiskType  = "google_compute_region_disk"
	attachType        = "google_compute_attached_disk"
	instanceType      = "google_compute_instance"
	fromTemplateType  = "google_compute_instance_from_template"
	zonalGroupType    = "google_compute_instance_group_manager"
	regionalGroupType = "google_compute_region_instance_group_manager"
)

var (
	diskTypes     = []string{zonalDiskType, regionalDiskType}
	instanceTypes = []string{instanceType, fromTemplateType}
	groupTypes    = []string{zonalGroupType, regionalGroupType}
	templateTypes = []string{"google_compute_instance_template", "google_compute_region_instance_template"}
	imageTypes    = []string{"google_compute_image", "google_compute_snapshot"}
	consumers     = slices.Concat(diskTypes, instanceTypes, groupTypes, []string{attachType})
)

const (
	readWrite = "READ_WRITE"
	readOnly  = "READ_ONLY"
)

func judges(resourceType string) bool {
	return slices.Contains(consumers, resourceType) || unmodelled[resourceType] != ""
}

func (e *estate) judge() {
	checkUnmodelled(e.check)
	taking := slices.ContainsFunc(e.instances, takes)
	if e.checkState(taking); !taking {
		return
	}
	e.readDisks()
	e.readMachines()
	e.readHolds()
	e.readAttachments()

	e.checkNewDisks()
	e.checkNames()
	e.checkQuotas()
	e.checkSharing()
	e.checkSlots()
}

func needs(apply *model.Apply, known *cloud.Snapshot, query *cloud.Query) {
	e := newEstate(&model.Check{Apply: apply, Snapshot: known, Brief: true})
	e.asking = true
	e.judge()
	// A count that hangs on a data source leaves a gap in place of its instances.
	if len(e.queries) > 0 || slices.ContainsFunc(apply.Plans, func(p *plan.Plan) bool { return model.MayLack(p, judges) }) {
		for _, instance := range apply.Instances {
			if instance.Action == plan.Read && strings.HasPrefix(instance.Address.Type, "google_compute_") {
				e.answer(instance)
			}
		}
	}
	for _, q := range e.queries {
		query.GCE = append(query.GCE, *q)
	}
}
