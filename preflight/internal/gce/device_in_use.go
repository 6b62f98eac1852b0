package gce

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/rule"
)

var deviceInUse = Rule{Kind: rule.DeviceInUse, Run: checkDevices, Doc: `
Two disks of one instance have the same device_name. A boot disk without one is
persistent-disk-0.`}

func checkDevices(pass *rule.Pass, asked *demand) {
	for _, b := range asked.bays.Get(pass) {
		// A machine's only disk has no name to clash with.
		if !b.exists && len(b.wanted) == 1 {
			continue
		}
		var wanted rule.Ledger[string]
		for _, a := range b.wanted {
			name, _ := a.deviceName().Get(pass, a.Instance)
			if name != "" {
				wanted.On(name).Take(a.Instance, 1)
			}
		}
		for _, name := range wanted.Taken() {
			checkDevice(pass, asked, b, name, *wanted.On(name))
		}
	}
}

func checkDevice(pass *rule.Pass, asked *demand, b *bay, name string, claims rule.Claims) {
	limit := rule.Limit{
		Max:     1,
		Claims:  claims,
		Summary: fmt.Sprintf("two disks of %s have the device name %q", b.link, name),
		Fix:     "Give each disk its own device_name.",
	}
	present, _ := b.present.Get(pass, claims.Takers()...)
	for _, attached := range present {
		if attached.DeviceName == name {
			occupy(&limit, asked.leaverOf(b, attached))
		}
	}
	over := pass.Limit(limit)
	if over != nil && over.Finding.Cause == rule.Shortage {
		over.Finding.Cause = rule.Mistake
		over.Finding.Evidence = nil
	}
}
