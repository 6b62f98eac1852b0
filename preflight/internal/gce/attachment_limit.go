package gce

import (
	"cmp"
	"fmt"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var attachmentLimit = model.Rule{Name: model.AttachmentLimit, Doc: `
A machine type takes only so many disks, the boot disk included: mostly 128, and
16 on shared-core types. N4 and C4 take fewer, by their number of vCPUs.`}

var deviceInUse = model.Rule{Name: model.DeviceInUse, Doc: `
Two disks of one instance have the same device_name. A boot disk without one is
persistent-disk-0.`}

const usualDiskLimit = 128

// hyperdiskLimits has, for a series, the most disks up to each number of vCPUs.
var hyperdiskLimits = map[string][][2]int64{
	"n4": {{8, 16}, {80, 32}},
	"c4": {{2, 8}, {4, 16}, {24, 32}, {48, 64}},
}

func diskLimit(machineType string, kind *cloud.GCEMachineType) int64 {
	limit := cmp.Or(kind.MaxDisks, usualDiskLimit)
	for _, step := range hyperdiskLimits[series(machineType)] {
		if kind.CPUs <= step[0] {
			return min(limit, step[1])
		}
	}
	return limit
}

// A bay is an instance, or one version of a group.
type bay struct {
	link link
	// machine is nil if the plan leaves the instance be.
	machine *machine
}

func (e *estate) checkSlots() {
	var bays ledger[bay, []*attachment]
	for _, a := range e.attachments {
		wanted := bays.at(bay{a.to, a.machine})
		*wanted = append(*wanted, a)
	}
	for _, m := range e.machines {
		if m.resized() {
			bays.at(bay{m.link, m})
		}
	}
	for _, key := range bays.keys {
		e.checkBay(key.link, key.machine, *bays.at(key))
	}
}

func (e *estate) checkBay(on link, m *machine, wanted []*attachment) {
	disks := model.Limit{Rule: model.AttachmentLimit, Fix: "Use fewer and larger disks, or a machine type that takes more."}
	var devices ledger[string, model.Limit]
	if on.collection == "instances" && (m == nil || m.Action == plan.Update) {
		untouched := m == nil
		if untouched {
			m = &machine{Instance: wanted[0].Instance, link: on, zones: []string{on.location}, typeInUse: true}
		}
		found := lookUp(e, m.Instance, on.path(), onInstances)
		if !e.check.Readable(found, model.AttachmentLimit, "instances in "+on.place.path(), "compute.instances.get", m.Instance) {
			return
		}
		if found.Data == nil {
			if !untouched && !m.TakenOnTrust() {
				e.missing(m.Instance, "an instance", "There is no "+on.path()+".")
			}
			return
		}
		if untouched {
			m.machineType = found.Data.MachineType
			m.kind = e.machineType(m)
		}
		for _, present := range found.Data.Disks {
			leaves := e.holdOf(pair{parseLink(present.Source, "disks", on.place), on}).leaves
			if occupy(devices.at(present.DeviceName), leaves); !present.Scratch {
				occupy(&disks, leaves)
			}
			if m.resized() && !present.Scratch && leaves == nil {
				e.keepsDisk(m, parseLink(present.Source, "disks", on.place))
			}
		}
		// An instance takes all of its disks anew when it changes its type.
		if m.resized() {
			disks.Claims.Take(m.Instance, disks.Used)
			disks.Used = 0
		}
	}
	for _, a := range wanted {
		// What is refused already, or is there already, takes no slot.
		if a.disk == nil && a.source.Known() && !a.makes() {
			continue
		}
		disks.Claims.Take(a.Instance, 1)
		if a.deviceUnknown {
			e.check.Unknown(model.DeviceInUse, a.Instance, "device_name")
		} else if a.device != "" || a.boot {
			devices.at(cmp.Or(a.device, "persistent-disk-0")).Claims.Take(a.Instance, 1)
		}
	}
	if m.kind != nil {
		disks.Max, disks.Name = diskLimit(m.machineType, m.kind), fmt.Sprintf("the disks that %s (%s) can take", on, m.machineType)
		e.check.Limit(disks)
	}
	for _, name := range devices.keys {
		device := *devices.at(name)
		device.Rule, device.Max, device.Name = model.DeviceInUse, 1, fmt.Sprintf("the one use of device %q", name)
		device.Summary, device.Fix = fmt.Sprintf("two disks of %s have the device name %q", on, name), "Give each disk its own device_name."
		if finding, _ := e.check.Limit(device); finding != nil && finding.Cause == model.Shortage {
			finding.Cause, finding.Evidence = model.Mistake, nil
		}
	}
}

// occupy counts one present use of a limit, which ends if leaves is not nil.
func occupy(limit *model.Limit, leaves *model.Instance) {
	if limit.Used++; leaves != nil {
		limit.Claims.Add(leaves, leaves.Freeing(), -1, false)
	}
}
