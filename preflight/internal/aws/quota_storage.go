package aws

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

const gibPerTiB = 1024

func storageQuota(kind string) quota {
	return quota{
		key: "ebs/" + volumeKinds[kind].storageQuota, title: kind + " storage", unit: "GiB", error: "VolumeLimitExceeded", scale: gibPerTiB, mark: kind,
	}
}

func iopsQuota(kind string) quota {
	return quota{key: "ebs/" + volumeKinds[kind].iopsQuota, title: kind + " IOPS", error: "MaxIOPSLimitExceeded", scale: 1, mark: kind}
}

// claimDisk takes so many of a disk, or frees them if the count is negative.
func (l ledger) claimDisk(instance *model.Instance, step order.Step, d disk, count int64) {
	kind := d.kind.Text()
	limits, known := volumeKinds[kind]
	size, _ := d.size.Int()
	iops, _ := d.iops.Int()
	// A volume out of range is refused by itself, and takes nothing.
	if !known || size < 0 || size > limits.mostGiB {
		return
	}
	l.on(storageQuota(kind)).Add(instance, step, count*size, false)
	if limits.iopsQuota != "" && iops > 0 && iops <= limits.mostIOPS {
		l.on(iopsQuota(kind)).Add(instance, step, count*iops, false)
	}
}

func (t *target) checkStorage() {
	claims := ledger{}
	for _, d := range t.disks {
		if d.before != nil {
			claims.claimDisk(d.owner, d.owner.Take, *d.before, -1)
		}
		if _, sized := d.size.Int(); !sized {
			if snapshot := d.snapshot.Text(); snapshot == "" || d.size.Pending() {
				t.check.Unknown(model.QuotaExceeded, d.owner, "the volume size")
			}
			continue
		}
		claims.claimDisk(d.owner, d.owner.Take, d.disk, d.count)
	}
	if len(claims.wanted()) == 0 {
		return
	}
	untold := t.freeStorage(claims)
	t.query.Storage = true
	for _, q := range claims.wanted() {
		takers := claims[q].Takers()
		limit, limited := t.limitOf(q, takers)
		if !t.readable(t.Storage, model.QuotaExceeded, aVolume, takers...) || !limited {
			continue
		}
		used := t.Storage.Data[q.mark].GiB
		if q == iopsQuota(q.mark) {
			used = t.Storage.Data[q.mark].IOPS
		}
		leaving := t.leavingGroups(func(former *cloud.AWSTemplate, count int64) int64 { return t.storageOf(q, former, count, used) })
		t.judgeQuota(q, limit, used, slices.Concat(*claims[q], leaving, model.MayFree(used, untold...)))
	}
}

// freeStorage returns the instances of which it could not tell what they free.
func (t *target) freeStorage(claims ledger) (untold []*model.Instance) {
	free := func(instance *model.Instance, id string) (told bool) {
		section := ask(&t.query.Volumes, t.Volumes, id)
		if v := section.Data; v != nil {
			claims.claimDisk(instance, instance.Free, disk{kind: text(v.Type), size: figure(v.SizeGiB), iops: figure(v.IOPS)}, -1)
		}
		return section.OK()
	}
	for _, instance := range t.instances {
		told := true
		switch {
		case !instance.Action.Destroys():
		case instance.Is(volumeType):
			told = free(instance, idOf(instance))
		case instance.Is(machineTypes...):
			section := ask(&t.query.Instances, t.Instances, idOf(instance))
			told = section.OK()
			for _, present := range cmp.Or(section.Data, &cloud.AWSInstance{}).Attachments {
				if owner := t.owners[present.Volume]; t.dooms(present) && (owner == nil || !owner.Action.Destroys()) {
					told = free(instance, present.Volume) && told
				}
			}
		}
		if !told {
			untold = append(untold, instance)
		}
	}
	return untold
}

// storageOf bounds what so many instances of a template hold of a quota.
func (t *target) storageOf(q quota, template *cloud.AWSTemplate, count, used int64) (held int64) {
	if template == nil || template.Image == "" {
		return used
	}
	image := ask(&t.query.Images, t.Images, template.Image).Data
	if image == nil {
		return used
	}
	for _, d := range withImage(cloudDisks(template.Devices), disk{}, image) {
		each, _ := d.size.Int()
		if q == iopsQuota(q.mark) {
			each, _ = d.iops.Int()
		}
		if either(d.kind, text(defaultVolumeType)).Text() == q.mark {
			held += count * each
		}
	}
	return min(held, used)
}
