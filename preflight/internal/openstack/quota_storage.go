package openstack

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/model"
)

func (t *target) checkStorageQuotas() {
	cinder := service{
		"Cinder", t.VolumeQuotas,
		[]string{"openstack_blockstorage_quotaset_v3", "openstack_blockstorage_quotaset_v2"}, []string{"volumes", "gigabytes"},
	}
	claims := ledger{}
	for _, use := range t.storage {
		var suffixes []string
		if !use.retype {
			suffixes = append(suffixes, "")
		}
		if use.kind != nil {
			suffixes = append(suffixes, "_"+use.kind.Name)
		}
		for _, suffix := range suffixes {
			claims.add("volumes"+suffix, func(c *model.Claims) { c.Add(use.instance, use.step, use.count, use.maybe) })
			claims.add("gigabytes"+suffix, func(c *model.Claims) { c.Add(use.instance, use.step, use.gb, use.maybe) })
		}
	}
	quotas := t.quotasOf(cinder, claims)
	t.judgeQuotas(cinder, quotas, claims)

	largest, capped := quotas["per_volume_gigabytes"]
	for _, use := range t.storage {
		if capped && largest.Limit >= 0 && use.gb > 0 && !use.retype && use.size > largest.Limit {
			t.check.Refuse(use.instance, model.Refusal{
				Rule: model.QuotaExceeded, Summary: fmt.Sprintf("a volume of %d GiB is over the per_volume_gigabytes quota of %d", use.size, largest.Limit),
				Error: fmt.Sprintf("VolumeSizeExceedsLimit: Requested volume size %dG is larger than maximum allowed limit %dG.", use.size, largest.Limit),
				Fix:   "Split the volume, or have an operator run: " + t.raiseCommand(excess{name: "per_volume_gigabytes", needed: use.size}),
			})
		}
	}
}
