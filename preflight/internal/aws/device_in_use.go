package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

var deviceInUse = Rule{Kind: rule.DeviceInUse, Run: eachTarget(checkDevices), Doc: `
A device name can be used once on an instance. The root volume, the image's
other volumes and ebs_block_device blocks take theirs at launch. Two spellings
of one name, such as /dev/sdf and /dev/xvdf on Xen, are a risk.`}

// A deviceUse is one volume under a device name.
type deviceUse struct {
	device, holder string
	// taker is nil for a volume that is there before any attachment of the plan.
	taker, leaver *apply.Instance
}

func deviceOf(use deviceUse) string { return use.device }

func checkDevices(pass *rule.Pass, t *target) {
	for _, l := range t.launches {
		checkMappings(pass, l)
	}
	for _, g := range groupBy(pass, t.attachments, machineOf) {
		m := g.shared
		size, _ := m.size.Get(pass, instancesOf(g.attachments)...)
		onXen := size != nil && size.Hypervisor == "xen"
		plain := func(use deviceUse) string { return plainDevice(use.device, onXen) }
		for _, alike := range apply.GroupBy(t.deviceUses(pass, g), plain) {
			checkSpellings(pass, m, alike)
		}
	}
}

// checkMappings finds two block devices of one name. One of the image's is only overridden.
func checkMappings(pass *rule.Pass, l *launch) {
	seen := map[string]bool{}
	for _, d := range l.mappings {
		name, known := d.device.Get(rule.Aside)
		if !known && len(l.mappings) > 1 {
			pass.Unchecked(d.device.Doubt(), l.Instance)
		}
		if seen[name] && name != "" && !d.noVolume {
			pass.Refuse(l.Instance, rule.Refusal{
				Summary:  "two block devices are named " + name,
				Error:    "InvalidBlockDeviceMapping",
				Fix:      "Give each a device_name of its own.",
				Inherent: true,
			})
		}
		seen[name] = seen[name] || !d.noVolume
	}
}

func plainDevice(name string, onXen bool) string {
	name = strings.TrimPrefix(name, "/dev/")
	letters, found := strings.CutPrefix(name, "xvd")
	if found && onXen {
		return "sd" + letters
	}
	return name
}

func (t *target) deviceUses(r rule.Reader, g group[*machine]) (uses []deviceUse) {
	m := g.shared
	if m.existing != nil {
		for _, present := range m.existing.Attachments {
			if lasts(present) {
				uses = append(uses, deviceUse{device: present.Device, holder: present.Volume, leaver: t.leaver(present)})
			}
		}
	} else {
		for _, d := range m.launch.volumes.Get(r) {
			name, _ := d.device.Get(r, m.launch.Instance)
			uses = append(uses, deviceUse{device: name, holder: "a volume made at launch"})
		}
	}
	for _, a := range g.attachments {
		name, _ := a.device.Get(r, a.instance)
		uses = append(uses, deviceUse{device: name, holder: a.instance.Address.String(), taker: a.instance})
	}
	return slices.DeleteFunc(uses, func(use deviceUse) bool { return use.device == "" })
}

// checkSpellings judges each spelling of one device by itself, and then all together.
func checkSpellings(pass *rule.Pass, m *machine, alike []deviceUse) {
	spellings := apply.GroupBy(alike, deviceOf)
	clashed := false
	for _, same := range spellings {
		clashed = judgeDevice(pass, m, same) != nil || clashed
	}
	if clashed || len(spellings) == 1 {
		return
	}
	finding := judgeDevice(pass, m, alike)
	if finding != nil {
		finding.Soften("Those names may be one device on this instance.")
	}
}

func judgeDevice(pass *rule.Pass, m *machine, uses []deviceUse) *rule.Finding {
	if len(uses) < 2 {
		return nil
	}
	name := uses[0].device
	limit := rule.Limit{
		Name:  fmt.Sprintf("the one volume that %s can be on %s", name, m.label),
		Max:   1,
		Error: fmt.Sprintf("InvalidParameterValue: Attachment point %s is already in use", name),
		Fix:   "Choose a device_name that is free.",
	}
	var holders []string
	for _, use := range uses {
		holders = append(holders, fmt.Sprintf("%s as %s", use.holder, use.device))
		if use.taker != nil {
			limit.Claims.Take(use.taker, 1)
		} else {
			limit.Used++
		}
		if use.leaver != nil {
			limit.Claims.Free(use.leaver, 1)
		}
	}
	excess := pass.Limit(limit)
	if excess == nil {
		return nil
	}
	finding := excess.Finding
	finding.Evidence = []string{fmt.Sprintf("%s would have %s.", m.label, words.List(holders))}
	switch {
	case finding.Cause != rule.Order:
		finding.Summary = fmt.Sprintf("the device name %s is used twice on one instance", name)
		finding.Cause = rule.Mistake
	case finding.Severity == report.SeverityRisk:
		finding.Summary = fmt.Sprintf("the device name %s may be taken before its old volume is detached", name)
	default:
		finding.Summary = fmt.Sprintf("the device name %s is taken before its old volume is detached", name)
		finding.Fix = "Remove create_before_destroy from the attachment, or choose a device_name that is free."
	}
	return finding
}
