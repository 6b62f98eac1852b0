package aws

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var invalidVolume = model.Rule{Name: model.InvalidVolume, Doc: `
A volume's size, IOPS and throughput must be within the range of its type, in
aws_ebs_volume and in block devices alike. It cannot shrink, or be smaller than
its snapshot or image. Only io1 and io2 have Multi-Attach.

Limits that the API reference does not state give a risk: IOPS per GiB,
throughput per IOPS, and the regions in which io1 has Multi-Attach.`}

// A volumeKind has the limits of one EBS type. Without mostIOPS, it has no IOPS
// to provision.
type volumeKind struct {
	leastGiB, mostGiB               int64
	leastIOPS, mostIOPS, iopsPerGiB int64
	// freeIOPS come with any size. Without them, IOPS must be given.
	freeIOPS                int64
	throughput, multiAttach bool
	// storageQuota and iopsQuota are codes of Service Quotas.
	storageQuota, iopsQuota string
}

var volumeKinds = map[string]volumeKind{
	"gp2":      {leastGiB: 1, mostGiB: 16384, storageQuota: "L-D18FCD1D"},
	"st1":      {leastGiB: 125, mostGiB: 16384, storageQuota: "L-82ACEF56"},
	"sc1":      {leastGiB: 125, mostGiB: 16384, storageQuota: "L-17AF77E8"},
	"standard": {leastGiB: 1, mostGiB: 1024, storageQuota: "L-9CF3C2EB"},
	"gp3": {
		leastGiB: 1, mostGiB: 65536, leastIOPS: 100, mostIOPS: 80000, iopsPerGiB: 500, freeIOPS: 3000, throughput: true,
		storageQuota: "L-7A658B76",
	},
	"io1": {
		leastGiB: 4, mostGiB: 16384, leastIOPS: 100, mostIOPS: 64000, iopsPerGiB: 50, multiAttach: true,
		storageQuota: "L-FD252861", iopsQuota: "L-B3A130E6",
	},
	"io2": {
		leastGiB: 4, mostGiB: 65536, leastIOPS: 100, mostIOPS: 256000, iopsPerGiB: 1000, multiAttach: true,
		storageQuota: "L-09BD8365", iopsQuota: "L-8D977E7E",
	},
}

const (
	leastThroughput, mostThroughput = 125, 2000
	iopsPerMiB                      = 4
)

var io1MultiAttachRegions = []string{"us-east-1", "us-west-2", "ap-northeast-2"}

func (t *target) checkVolumes() {
	for _, d := range t.disks {
		name := d.kind.Text()
		limits, known := volumeKinds[name]
		switch {
		case name == "":
			t.check.Unknown(model.QuotaExceeded, d.owner, "the volume type")
		case !known:
			t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("the limits and quotas of the volume type %q are not known to tffit", name),
				"check its spelling, or accept it with --allow-unchecked "+model.QuotaExceeded, d.owner)
		default:
			t.checkKnown(d, limits)
			if severity, fault := t.faultOf(d, limits); fault != "" {
				t.check.Refuse(d.owner, model.Refusal{Rule: model.InvalidVolume, Severity: severity, Summary: fault, Error: "InvalidParameterValue"})
			}
		}
	}
}

// checkKnown records the arguments that could make a volume invalid, and are not known.
func (t *target) checkKnown(d plannedDisk, k volumeKind) {
	strict := d.strict()
	for argument, matters := range map[string]bool{
		"iops":                 d.iops.Pending() && (strict || k.mostIOPS > 0),
		"throughput":           d.throughput.Pending() && (strict || k.throughput),
		"snapshot_id":          d.snapshot.Pending() && !d.size.Unset(),
		"multi_attach_enabled": strict && !k.multiAttach && d.owner.After.Get("multi_attach_enabled").Pending(),
	} {
		if matters {
			t.check.Unknown(model.InvalidVolume, d.owner, argument)
		}
	}
}

// faultOf returns the first thing that is wrong with a volume, certain ones first.
func (t *target) faultOf(d plannedDisk, k volumeKind) (report.Severity, string) {
	name := d.kind.Text()
	size, sized := d.size.Int()
	iops, hasIOPS := d.iops.Int()
	speed, hasSpeed := d.throughput.Int()
	var former int64
	if d.before != nil {
		former, _ = d.before.size.Int()
	}
	strict := d.strict()
	shared := strict && d.owner.After.Get("multi_attach_enabled").True()
	hasIOPS, hasSpeed = hasIOPS && (strict || k.mostIOPS > 0), hasSpeed && (strict || k.throughput)
	fail := func(format string, args ...any) (report.Severity, string) {
		return report.SeverityFail, fmt.Sprintf(format, args...)
	}
	risk := func(format string, args ...any) (report.Severity, string) {
		return report.SeverityRisk, fmt.Sprintf(format, args...)
	}
	switch {
	case sized && (size < k.leastGiB || size > k.mostGiB):
		return fail("a volume has %d GiB, and %s allows %d to %d", size, name, k.leastGiB, k.mostGiB)
	case sized && size < former:
		return fail("a volume cannot shrink from %d GiB to %d", former, size)
	case sized && size < d.least:
		return fail("a volume has %d GiB, and its snapshot or image needs %d", size, d.least)
	case shared && !k.multiAttach:
		return fail("a volume has multi_attach_enabled, which %s does not allow", name)
	case hasIOPS && k.mostIOPS == 0:
		return fail("a volume sets iops, which %s does not allow", name)
	case hasSpeed && !k.throughput:
		return fail("a volume sets throughput, which %s does not allow", name)
	case strict && d.iops.Unset() && k.mostIOPS > 0 && k.freeIOPS == 0:
		return fail("a volume sets no iops, which %s needs", name)
	case hasIOPS && (iops < k.leastIOPS || iops > k.mostIOPS):
		return fail("a volume has %d IOPS, and %s allows %d to %d", iops, name, max(k.leastIOPS, k.freeIOPS), k.mostIOPS)
	case hasSpeed && (speed < leastThroughput || speed > mostThroughput):
		return fail("a volume has %d MiB/s, and %s allows %d to %d", speed, name, leastThroughput, mostThroughput)
	case strict && hasIOPS && iops < k.freeIOPS:
		return risk("a volume has %d IOPS, and %s is documented to start at %d", iops, name, k.freeIOPS)
	case hasIOPS && sized && iops > max(size*k.iopsPerGiB, k.freeIOPS):
		return risk("a volume has %d IOPS on %d GiB, and %s allows %d for each GiB", iops, size, name, k.iopsPerGiB)
	case hasSpeed && !d.iops.Pending() && speed*iopsPerMiB > max(iops, k.freeIOPS):
		return risk("a volume has %d MiB/s, which on %s takes %d IOPS", speed, name, speed*iopsPerMiB)
	case shared && name == "io1" && !slices.Contains(io1MultiAttachRegions, t.Region):
		return risk("io1 may have no Multi-Attach in %s, unlike io2", t.Region)
	}
	return "", ""
}
