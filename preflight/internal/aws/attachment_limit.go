package aws

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var attachmentLimit = model.Rule{Name: model.AttachmentLimit, Doc: `
An instance type allows so many volumes, the root included. On most Nitro types
before the seventh generation, each network interface after the first takes one
of those slots. Going over is only a risk on Xen, where the limit is one of
support, and on bare metal if the interfaces decide it.`}

// Every instance type takes this many volumes.
const fewestSlots = 2

func (t *target) checkSlots() {
	wanted := map[*machine][]*attachment{}
	var machines []*machine
	for _, group := range t.byMachine() {
		machines, wanted[group[0].machine] = append(machines, group[0].machine), group
	}
	for _, l := range t.launches {
		machines = append(machines, t.newMachine(l))
	}
	cards := map[*machine]model.Claims{}
	for _, instance := range t.instances {
		if id := idOf(instance); instance.Is(instanceType) && t.resizer(id) != nil {
			if found := ask(&t.query.Instances, t.Instances, id).Data; found != nil {
				machines = append(machines, t.existingMachine(id, found))
			}
		}
	}
	for _, instance := range t.instances {
		if instance.Is(interfaceAttachmentType) {
			t.claimCard(instance, cards)
		}
	}
	for _, same := range model.GroupBy(machines, func(m *machine) *machine { return m }) {
		t.checkSlotsOf(same[0], wanted[same[0]], slices.Concat(cards[same[0]], cards[nil]))
	}
}

// claimCard files an interface that may go to any machine under nil.
func (t *target) claimCard(instance *model.Instance, cards map[*machine]model.Claims) {
	machineOf := func(value plan.Value) *machine {
		maker, _ := instance.Linked(value, machineTypes...)
		return cmp.Or(t.machines[value.Text()], t.machines[maker])
	}
	to := instance.After.Get("instance_id")
	if m := machineOf(to); instance.Action.Creates() && (m != nil || to.Pending()) {
		claims := cards[m]
		claims.Add(instance, instance.Take, 1, m == nil)
		cards[m] = claims
	}
	if m := machineOf(instance.Before.Get("instance_id")); m != nil {
		claims := cards[m]
		claims.Free(instance, 1)
		cards[m] = claims
	}
}

func (t *target) checkSlotsOf(m *machine, wanted []*attachment, cards model.Claims) {
	var volumes, interfaces int64
	start := m.maker
	var claims model.Claims
	if m.existing != nil {
		volumes, interfaces, start = int64(len(m.existing.Attachments)), m.existing.Interfaces, t.resizer(m.id)
		claims = t.detaches(m.existing.Attachments)
	} else {
		volumes, interfaces = max(int64(len(m.launch.disks)), 1), m.launch.interfaces
	}
	about := instancesOf(wanted)
	for _, a := range wanted {
		claims.Take(a.instance, 1)
	}
	if start != nil {
		about = append(about, start)
	}
	size := t.sizeOf(m, model.AttachmentLimit, about...)
	if size == nil || size.MaxVolumes == 0 {
		if size != nil && volumes+int64(len(wanted)) > fewestSlots {
			t.check.Unchecked(model.AttachmentLimit, "EC2 gives no volume limit for "+m.kind, "accept it with --allow-unchecked "+model.AttachmentLimit, about...)
		}
		return
	}
	// A new or resized instance takes all that it has at once.
	judge := func(held int64, claims model.Claims) *model.Finding {
		limit := model.Limit{
			Rule: model.AttachmentLimit, Name: fmt.Sprintf("the attachment limit of %s (%s)", m.label, m.kind),
			Max: size.MaxVolumes, Used: held, Claims: slices.Clone(claims), Error: "AttachmentLimitExceeded",
			Fix: "Use fewer and larger volumes, or an instance type with a higher limit.",
		}
		if start != nil {
			limit.Used = 0
			limit.Claims.Take(start, held)
		}
		finding, _ := t.check.Limit(limit)
		return finding
	}
	if size.SharedSlots && m.launch != nil && m.launch.interfacesInDoubt {
		t.check.Unknown(model.AttachmentLimit, m.maker, "the number of network interfaces")
	}
	extra := max(interfaces-1, 0)
	shared := size.SharedSlots && size.Hypervisor != "xen" && (extra > 0 || len(cards) > 0)
	if !shared || size.Hypervisor != "nitro" {
		finding := judge(volumes, claims)
		if finding != nil && size.Hypervisor == "xen" {
			finding.Soften("On Xen, more volumes are unsupported, but not always refused.")
		}
		if finding != nil || !shared {
			return
		}
	}
	if finding := judge(volumes+extra, slices.Concat(claims, cards)); finding != nil {
		finding.Evidence = append(finding.Evidence, "On this type, each network interface after the first takes a slot.")
		if size.Hypervisor != "nitro" {
			finding.Soften("The API says so of some bare-metal types where it is not true.")
		}
	}
}

// detaches returns one free for each of these attachments that ends.
func (t *target) detaches(attachments []cloud.AWSAttachment) (claims model.Claims) {
	for _, present := range attachments {
		if leaver := t.leaver(present); leaver != nil {
			claims.Free(leaver, 1)
		}
	}
	return claims
}
