package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var deviceInUse = model.Rule{Name: model.DeviceInUse, Doc: `
A device name can be used once on an instance. The root volume, the image's
other volumes and ebs_block_device blocks take theirs at launch. Two spellings
of one name, such as /dev/sdf and /dev/xvdf on Xen, are a risk.`}

// A deviceUse is one volume under a device name.
type deviceUse struct {
	device, holder string
	// taker is nil for a volume that is there before any attachment of the plan.
	taker, leaver *model.Instance
}

const deviceError = "InvalidParameterValue: Attachment point %s is already in use"

func (t *target) checkDevices() {
	for _, l := range t.launches {
		named := slices.DeleteFunc(slices.Clone(l.disks), func(d disk) bool { return d.device.Text() == "" })
		for _, same := range model.GroupBy(named, func(d disk) string { return d.device.Text() }) {
			if len(same) > 1 {
				t.check.Refuse(l.Instance, model.Refusal{
					Rule: model.DeviceInUse, Summary: "two block devices are named " + same[0].device.Text(),
					Error: "InvalidBlockDeviceMapping", Fix: "Give each a device_name of its own.",
				})
			}
		}
	}
	for _, group := range t.byMachine() {
		m := group[0].machine
		uses := t.deviceUses(m, group)
		xen := false
		if size := t.sizeOf(m, model.DeviceInUse, instancesOf(group)...); size != nil {
			xen = size.Hypervisor == "xen"
		}
		for _, alike := range model.GroupBy(uses, func(u deviceUse) string { return plainDevice(u.device, xen) }) {
			spellings, clashed := model.GroupBy(alike, func(u deviceUse) string { return u.device }), false
			for _, same := range spellings {
				clashed = t.judgeDevice(m, same) != nil || clashed
			}
			if clashed || len(spellings) == 1 {
				continue
			}
			if finding := t.judgeDevice(m, alike); finding != nil {
				finding.Soften("Those names may be one device on this instance.")
			}
		}
	}
}

func plainDevice(name string, xen bool) string {
	name = strings.TrimPrefix(name, "/dev/")
	if letters, found := strings.CutPrefix(name, "xvd"); found && xen {
		return "sd" + letters
	}
	return name
}

func (t *target) deviceUses(m *machine, wanted []*attachment) (uses []deviceUse) {
	if m.existing != nil {
		for _, present := range m.existing.Attachments {
			if lasts(present) {
				uses = append(uses, deviceUse{device: present.Device, holder: present.Volume, leaver: t.leaver(present)})
			}
		}
	} else {
		for _, d := range m.launch.disks {
			uses = append(uses, deviceUse{device: d.device.Text(), holder: "a volume made at launch"})
			if d.device.Pending() {
				t.check.Unknown(model.DeviceInUse, m.maker, "a device_name")
			}
		}
	}
	for _, a := range wanted {
		rootUnnamed := m.launch != nil && (m.launch.disksInDoubt || slices.ContainsFunc(m.launch.disks, func(d disk) bool { return d.device.Unset() }))
		switch name := a.device.Text(); {
		case name == "":
			t.check.Unknown(model.DeviceInUse, a.instance, "device_name")
		case rootUnnamed && slices.Contains(usualRoots, name):
			t.check.Unknown(model.DeviceInUse, m.maker, "the root device")
		default:
			uses = append(uses, deviceUse{device: name, holder: a.instance.Address.String(), taker: a.instance})
		}
	}
	return uses
}

func (t *target) judgeDevice(m *machine, uses []deviceUse) *model.Finding {
	if len(uses) < 2 {
		return nil
	}
	name := uses[0].device
	limit := model.Limit{
		Rule: model.DeviceInUse, Name: fmt.Sprintf("the one volume that %s can be on %s", name, m.label), Max: 1,
		Error: fmt.Sprintf(deviceError, name), Fix: "Choose a device_name that is free.",
	}
	var evidence []string
	for _, use := range uses {
		evidence = append(evidence, fmt.Sprintf("%s as %s", use.holder, use.device))
		if use.taker != nil {
			limit.Claims.Take(use.taker, 1)
			continue
		}
		if limit.Used++; use.leaver != nil {
			limit.Claims.Free(use.leaver, 1)
		}
	}
	finding, _ := t.check.Limit(limit)
	if finding == nil {
		return nil
	}
	finding.Evidence = []string{fmt.Sprintf("%s would have %s.", m.label, model.List(evidence))}
	switch {
	case finding.Cause != model.Order:
		finding.Summary, finding.Cause = fmt.Sprintf("the device name %s is used twice on one instance", name), model.Mistake
	case finding.Severity == report.SeverityRisk:
		finding.Summary = fmt.Sprintf("the device name %s may be taken before its old volume is detached", name)
	default:
		finding.Summary = fmt.Sprintf("the device name %s is taken before its old volume is detached", name)
		finding.Fix = "Remove create_before_destroy from the attachment, or choose a device_name that is free."
	}
	return finding
}
