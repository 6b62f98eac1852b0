package aws

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var attachmentLimit = Rule{Kind: rule.AttachmentLimit, Run: eachTarget(checkSlots), Doc: `
An instance type allows so many volumes, the root included. On most Nitro types
before the seventh generation, each network interface after the first takes one
of those slots. Going over is only a risk on Xen, where the limit is one of
support, and on bare metal if the interfaces decide it.`}

// Every instance type takes this many volumes.
const fewestSlots = 2

func checkSlots(pass *rule.Pass, t *target) {
	var machines []*machine
	wanted := map[*machine][]*attachment{}
	for _, g := range groupBy(pass, t.attachments, machineOf) {
		machines = append(machines, g.shared)
		wanted[g.shared] = g.attachments
	}
	for _, l := range t.launches {
		machines = append(machines, t.newMachine(l))
	}
	for _, resized := range t.resizes {
		m, known := t.existingMachine(idOf(resized.Instance)).Get(pass, resized.Instance)
		if known {
			machines = append(machines, m)
		}
	}
	interfaces := t.interfaceClaims()
	for _, same := range apply.GroupBy(machines, func(m *machine) *machine { return m }) {
		m := same[0]
		t.checkSlotsOf(pass, m, wanted[m], slices.Concat(*interfaces.On(m), *interfaces.On(nil)))
	}
}

// interfaceClaims has those of an interface that may go to any machine under nil.
func (t *target) interfaceClaims() (ledger rule.Ledger[*machine]) {
	for _, instance := range t.instances {
		if !instance.Is(interfaceAttachmentType) {
			continue
		}
		to := rule.Arg(instance, "instance_id")
		id, _ := to.Literal()
		m := cmp.Or(t.machines[id], t.machines[to.Source(machineTypes...)])
		if instance.Action.Creates() && m != nil {
			ledger.On(m).Take(instance, 1)
		} else if instance.Action.Creates() && to.Pending() {
			ledger.On(nil).Add(rule.Claim{Instance: instance, Step: instance.Take, Amount: 1, Doubt: to.Reason()})
		}
		left := t.machines[instance.Prior("instance_id").Text()]
		if left != nil {
			ledger.On(left).Free(instance, 1)
		}
	}
	return ledger
}

// A slotCheck is the question whether one machine has room for its volumes.
type slotCheck struct {
	pass     *rule.Pass
	machine  *machine
	typeName string
	size     *cloud.AWSInstanceType
	// starter, if not nil, launches or resizes the machine. It takes all its slots at once.
	starter *apply.Instance
}

func (t *target) checkSlotsOf(pass *rule.Pass, m *machine, wanted []*attachment, interfaceClaims rule.Claims) {
	c := slotCheck{pass: pass, machine: m}
	var volumes int64
	var interfaces rule.Fact[int64]
	var claims rule.Claims
	if m.existing != nil {
		c.starter = t.resizeOf(m.id)
		volumes = int64(len(m.existing.Attachments))
		interfaces = rule.Known(m.existing.Interfaces)
		claims = t.detaches(m.existing.Attachments)
	} else {
		c.starter = m.launch.Instance
		volumes = max(int64(len(m.launch.volumes.Get(pass))), 1)
		interfaces = m.launch.interfaces
	}
	about := instancesOf(wanted)
	for _, a := range wanted {
		claims.Take(a.instance, 1)
	}
	if c.starter != nil {
		about = append(about, c.starter)
	}
	size, known := m.size.Get(pass, about...)
	if !known {
		return
	}
	c.size = size
	c.typeName, _ = m.typeName.Get(pass, about...)
	if size.MaxVolumes == 0 {
		if volumes+int64(len(wanted)) > fewestSlots {
			pass.Unchecked(noVolumeLimit(c.typeName), about...)
		}
		return
	}

	var extra int64
	shares := size.SharedSlots && size.Hypervisor != "xen"
	if shares {
		count, _ := interfaces.Get(pass, about...)
		extra = max(count-1, 0)
		shares = extra > 0 || len(interfaceClaims) > 0
	}
	// On bare metal the volumes are judged alone first, since only that is certain.
	if !shares || size.Hypervisor != "nitro" {
		if c.judgeVolumes(volumes, claims) || !shares {
			return
		}
	}
	c.judgeWithInterfaces(volumes+extra, slices.Concat(claims, interfaceClaims))
}

// judgeVolumes reports whether it found anything.
func (c slotCheck) judgeVolumes(held int64, claims rule.Claims) bool {
	excess := c.judge(held, claims)
	if excess != nil && c.size.Hypervisor == "xen" {
		excess.Finding.Soften("On Xen, more volumes are unsupported, but not always refused.")
	}
	return excess != nil
}

func (c slotCheck) judgeWithInterfaces(held int64, claims rule.Claims) {
	excess := c.judge(held, claims)
	if excess == nil {
		return
	}
	finding := excess.Finding
	finding.Evidence = append(finding.Evidence, "On this type, each network interface after the first takes a slot.")
	if c.size.Hypervisor != "nitro" {
		finding.Soften("The API says so of some bare-metal types where it is not true.")
	}
}

func (c slotCheck) judge(held int64, claims rule.Claims) *rule.Excess {
	limit := rule.Limit{
		Name:   fmt.Sprintf("the attachment limit of %s (%s)", c.machine.label, c.typeName),
		Max:    c.size.MaxVolumes,
		Used:   held,
		Claims: slices.Clone(claims),
		Error:  "AttachmentLimitExceeded",
		Fix:    "Use fewer and larger volumes, or an instance type with a higher limit.",
	}
	if c.starter != nil {
		limit.Used = 0
		limit.Claims.Take(c.starter, held)
	}
	return c.pass.Limit(limit)
}

// detaches returns one free for each of these attachments that ends.
func (t *target) detaches(attachments []cloud.AWSAttachment) (claims rule.Claims) {
	for _, present := range attachments {
		leaver := t.leaver(present)
		if leaver != nil {
			claims.Free(leaver, 1)
		}
	}
	return claims
}
