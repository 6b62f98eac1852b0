package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

// A family is the instance types that share a pair of vCPU quotas.
type family struct {
	name, onDemand, spot string
	// series has the letters before the generation: "im" for im4gn.large.
	series []string
}

var families = []family{
	{"Standard", "L-1216C47A", "L-34B43A08", []string{"a", "c", "d", "h", "i", "im", "is", "m", "r", "t", "z"}},
	{"G and VT", "L-DB2E81BA", "L-3819A6DF", []string{"g", "gr", "vt"}},
	{"P", "L-417A185B", "L-7212CCBC", []string{"p"}},
	{"F", "L-74FC7D96", "L-88CF9481", []string{"f"}},
	{"X", "L-7295265B", "L-E3A00192", []string{"x"}},
	{"Inf", "L-1945791B", "L-B5D1601B", []string{"inf"}},
	{"DL", "L-6E869C2A", "L-85EED4F7", []string{"dl"}},
	{"Trn", "L-2C3B7624", "L-6B0D517C", []string{"trn"}},
	{"HPC", "L-F7808C92", "", []string{"hpc"}},
	{"High Memory", "L-43DA4232", "", []string{"u"}},
}

func vcpuQuota(kind string, spot bool) (q quota, known bool) {
	series := kind[:max(strings.IndexAny(kind, "0123456789-."), 0)]
	at := slices.IndexFunc(families, func(f family) bool { return slices.Contains(f.series, series) })
	if at < 0 {
		return q, false
	}
	f := families[at]
	q = quota{key: "ec2/" + f.onDemand, title: "On-Demand " + f.name + " vCPU", error: "VcpuLimitExceeded", scale: 1, mark: "On-Demand " + f.name}
	if spot {
		q.key, q.title, q.error, q.mark = "ec2/"+f.spot, "Spot "+f.name+" vCPU", "MaxSpotInstanceCountExceeded", "All "+f.name
	}
	return q, !spot || f.spot != ""
}

// A vcpuClaim starts instances, or stops them if the count is negative. Those
// that it stops may have no known type.
type vcpuClaim struct {
	cloud.AWSUse
	instance *model.Instance
	step     order.Step
}

func (t *target) checkVCPUs() {
	claims := ledger{}
	unused := map[string]int64{}
	for _, use := range t.Reserved.Data {
		unused[use.Type] += use.Count
	}
	var untold []*model.Instance
	for _, c := range t.vcpuClaims() {
		q, known := vcpuQuota(c.Type, c.Spot)
		var size *cloud.AWSInstanceType
		if c.Count > 0 {
			size = t.sizeInUse(c.Type, model.QuotaExceeded, c.instance)
		} else if c.Type != "" {
			size = ask(&t.query.InstanceTypes, t.InstanceTypes, c.Type).Data
		}
		switch {
		case size == nil && c.Count < 0:
			untold = append(untold, c.instance)
		case size != nil && !known && c.Count > 0:
			t.check.Unchecked(model.QuotaExceeded, "tffit does not know which quota counts the instance type "+c.Type,
				"accept it with --allow-unchecked "+model.QuotaExceeded, c.instance)
		}
		if !known || size == nil {
			continue
		}
		// An instance that lands in a reservation is counted already.
		if reserved := min(unused[c.Type], c.Count); reserved > 0 && !c.Spot {
			unused[c.Type], c.Count = unused[c.Type]-reserved, c.Count-reserved
			claims.on(q).Add(c.instance, c.step, reserved*size.VCPUs, true)
		}
		claims.on(q).Add(c.instance, c.step, c.Count*size.VCPUs, false)
	}
	for _, q := range claims.wanted() {
		takers := claims[q].Takers()
		limit, limited := t.limitOf(q, takers)
		if used, counted := t.vcpusInUse(q, takers); limited && counted {
			t.judgeQuota(q, limit, used, slices.Concat(*claims[q], model.MayFree(used, untold...), t.leavingGroups(func(former *cloud.AWSTemplate, count int64) int64 {
				return t.vcpusOf(q, former, count, used)
			})))
		}
	}
}

func (t *target) vcpusInUse(q quota, takers []*model.Instance) (used int64, counted bool) {
	t.query.Running, t.query.Reserved = true, true
	counted = t.readable(t.Running, model.QuotaExceeded, anInstance, takers...)
	// Without the reservations a shortage is still a shortage.
	if t.Reserved.Status == cloud.Absent {
		t.check.Assume("there are no unused Capacity Reservations; the EC2 endpoint does not list them")
	} else {
		t.readable(t.Reserved, model.QuotaExceeded, kind{noun: "Capacity Reservation", action: "DescribeCapacityReservations"}, takers...)
	}
	for _, use := range slices.Concat(t.Running.Data, t.Reserved.Data) {
		if its, _ := vcpuQuota(use.Type, use.Spot); its != q {
			continue
		}
		if size := t.sizeInUse(use.Type, model.QuotaExceeded, takers...); size != nil {
			used += use.Count * size.VCPUs
		}
	}
	return used, counted
}

func (t *target) vcpuClaims() (claims []vcpuClaim) {
	for _, l := range t.launches {
		switch {
		case l.tenancy.Text() == "host":
			t.check.Skip(l.Instance, "a Dedicated Host")
		case l.market.Text() == "capacity-block":
			t.check.Skip(l.Instance, "a Capacity Block")
		case l.tenancy.Pending():
			t.check.Unknown(model.QuotaExceeded, l.Instance, "tenancy")
		case l.market.Pending():
			t.check.Unknown(model.QuotaExceeded, l.Instance, "instance_market_options")
		case l.sized != nil:
			claims = append(claims, vcpuClaim{cloud.AWSUse{Type: l.kind.Text(), Spot: l.spot(), Count: l.count}, l.Instance, l.Take})
		}
	}
	for _, instance := range t.instances {
		switch {
		case instance.Is(machineTypes...) && instance.Action.Destroys():
			claims = append(claims, t.restart(instance, instance.Free, idOf(instance), "")...)
		case instance.Is(instanceType) && instance.Changed("instance_type"):
			// The provider starts the instance afterwards, even if it was stopped.
			kind := instance.After.Get("instance_type")
			if t.sizeFor(instance, kind) == nil {
				kind = plan.Value{}
			}
			claims = append(claims, t.restart(instance, instance.Take, idOf(instance), kind.Text())...)
		case instance.Is(powerType) && instance.Take != order.None:
			claims = append(claims, t.power(instance)...)
		}
	}
	return claims
}

// restart stops an existing instance if it runs, and starts it as a type, if any.
func (t *target) restart(instance *model.Instance, step order.Step, id, as string) (claims []vcpuClaim) {
	section := ask(&t.query.Instances, t.Instances, id)
	found := section.Data
	if !t.readable(section, model.QuotaExceeded, anInstance, instance) {
		return []vcpuClaim{{cloud.AWSUse{Count: -1}, instance, step}}
	}
	if as != "" && !instance.TakenOnTrust() && (found == nil || found.State == "terminated") {
		t.refuseMissing(instance, anInstance, fmt.Sprintf("%s is gone, and cannot be started.", id))
		return nil
	}
	if found == nil || found.Exempt {
		return nil
	}
	if found.State == "running" || found.State == "pending" {
		claims = append(claims, vcpuClaim{cloud.AWSUse{Type: found.Type, Spot: found.Spot, Count: -1}, instance, step})
	}
	if as != "" {
		claims = append(claims, vcpuClaim{cloud.AWSUse{Type: as, Spot: found.Spot, Count: 1}, instance, step})
	}
	return claims
}

// power judges an aws_ec2_instance_state. A new or resized instance runs already.
func (t *target) power(instance *model.Instance) []vcpuClaim {
	id := instance.After.Get("instance_id").Text()
	switch {
	case id == "" && len(instance.Candidates(instance.After.Get("instance_id"), machineTypes...)) == 0:
		t.check.Unknown(model.QuotaExceeded, instance, "instance_id")
	case id == "" || t.resizer(id) != nil:
	case instance.After.Get("state").Pending():
		t.check.Unknown(model.QuotaExceeded, instance, "state")
		return t.restart(instance, instance.Take, id, "")
	case instance.After.Get("state").Text() == "stopped":
		return t.restart(instance, instance.Take, id, "")
	default:
		if found := require(t, instance, model.QuotaExceeded, anInstance, id, ask(&t.query.Instances, t.Instances, id)); found != nil {
			return t.restart(instance, instance.Take, id, found.Type)
		}
	}
	return nil
}

// vcpusOf bounds what so many instances of a template hold of a quota.
func (t *target) vcpusOf(q quota, template *cloud.AWSTemplate, count, used int64) int64 {
	if template == nil || template.Type == "" {
		return used
	}
	if its, _ := vcpuQuota(template.Type, template.Market == "spot"); its != q {
		return 0
	}
	if size := ask(&t.query.InstanceTypes, t.InstanceTypes, template.Type).Data; size != nil {
		return min(count*size.VCPUs, used)
	}
	return used
}
