package kube_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestDiskStates(t *testing.T) {
	const handle = "projects/p/zones/z-1-a/disks/d"
	judge := func(t *testing.T, driver, volume string, into *cloud.Snapshot, want string) {
		t.Helper()
		p := fromYAML(t,
			manifest("v1", "PersistentVolume", "name: v",
				"accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: "+driver+", "+volume+"}"),
			manifest("v1", "PersistentVolumeClaim", "name: data",
				"accessModes: [ReadWriteOnce], volumeName: v, resources: {requests: {storage: 1Gi}}"),
			manifest("v1", "Pod", "name: p",
				cpu("1")+", volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"))
		into.Kubernetes = snapshotOf(t, p,
			append(nodes("z-1-a"),
				"csinodes {metadata: {name: n0}, spec: {drivers: [{name: other, nodeID: own-server}]}}")).Kubernetes
		expect(t, ruletest.Judge(t, into, p), want, "")
	}
	const broken, unsure = "fail volume-not-available:1", "incomplete volume-not-available?"
	heldBy := func(machine, mode string) *cloud.GCEDisk {
		return &cloud.GCEDisk{Status: "READY",
			Users: []cloud.GCEDiskUser{{Instance: "projects/p/zones/z-1-a/instances/" + machine, Mode: mode}}}
	}
	for name, c := range map[string]struct {
		disk         *cloud.GCEDisk
		volume, want string
	}{
		"free":                   {&cloud.GCEDisk{Status: "READY"}, "", "pass"},
		"failed":                 {&cloud.GCEDisk{Status: "FAILED"}, "", broken},
		"gone":                   {nil, "", broken},
		"on a node":              {heldBy("n0", "READ_WRITE"), "", "pass"},
		"on a stranger":          {heldBy("other", "READ_ONLY"), "", broken},
		"shared among readers":   {heldBy("other", "READ_ONLY"), "readOnly: true", "pass"},
		"read beside a writer":   {heldBy("other", "READ_WRITE"), "readOnly: true", broken},
		"read beside an unknown": {heldBy("other", ""), "readOnly: true", unsure},
	} {
		t.Run("GCE "+name, func(t *testing.T) {
			read := &cloud.GCE{Disks: map[string]cloud.Section[*cloud.GCEDisk]{handle: cloud.Known(c.disk)}}
			judge(t, "pd.csi.storage.gke.io", "volumeHandle: "+handle+", "+c.volume,
				&cloud.Snapshot{GCE: []*cloud.GCE{read}}, c.want)
		})
	}
	for name, c := range map[string]struct {
		volume cloud.Volume
		want   string
	}{
		"free":          {cloud.Volume{ID: "d", Status: "available"}, "pass"},
		"in error":      {cloud.Volume{ID: "d", Status: "error"}, broken},
		"reserved":      {cloud.Volume{ID: "d", Status: "reserved"}, unsure},
		"not seen":      {cloud.Volume{ID: "other", Status: "available"}, unsure},
		"on a node":     {cloud.Volume{ID: "d", Status: "in-use", Servers: []string{"own-server"}}, "pass"},
		"on a stranger": {cloud.Volume{ID: "d", Status: "in-use", Servers: []string{"other"}}, broken},
		"multiattach": {cloud.Volume{ID: "d", Status: "in-use", Servers: []string{"other"}, Multiattach: true},
			"pass"},
	} {
		t.Run("Cinder "+name, func(t *testing.T) {
			read := &cloud.OpenStack{Selectors: []cloud.OpenStackSelector{{}},
				Volumes: cloud.Known([]cloud.Volume{c.volume})}
			judge(t, "cinder.csi.openstack.org", "volumeHandle: d",
				&cloud.Snapshot{OpenStack: []*cloud.OpenStack{read}}, c.want)
		})
	}
}

func TestVolumesAreFollowedToEBS(t *testing.T) {
	for input, want := range map[string]string{
		"free.yaml": "pass", "held.yaml": "fail volume-not-available:1", "far.yaml": "fail volume-zone-mismatch:1",
	} {
		snapshot, p := captured(t, "ebs", input)
		expect(t, ruletest.Judge(t, snapshot, p), want, "")
		ruletest.WithoutEachSection(t, snapshot, p)
		if query := preflight.Needs([]*plan.Plan{p}, snapshot); len(query.AWS) != 1 || len(query.AWS[0].Volumes) != 1 {
			t.Errorf("%s asks AWS for %+v, not for its one volume", input, query.AWS)
		}
		for handle := range snapshot.AWS[0].Volumes {
			snapshot.AWS[0].Volumes[handle] = cloud.Section[*cloud.AWSVolume]{Status: cloud.Denied, Reason: "403"}
		}
		expect(t, ruletest.Judge(t, snapshot, p), "incomplete volume-not-available?", "")
		snapshot.AWS = nil
		expect(t, ruletest.Judge(t, snapshot, p), "incomplete volume-not-available?", "")
	}
}

func TestADiskWithoutALoginIsUncheckedUnlessAPodRunsWithIt(t *testing.T) {
	const mounts = "containers: [{name: c}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"
	bound := []string{
		strings.Replace(nodes("a")[0], "status:", "spec: {providerID: gce://p/z-1-a/n0}, status:", 1),
		"persistentvolumeclaims/default {metadata: {name: data, namespace: default}, status: {phase: Bound}}",
		`persistentvolumes {metadata: {name: v}, status: {phase: Bound}, spec: {claimRef: {namespace: default, name: data},
			csi: {driver: pd.csi.storage.gke.io, volumeHandle: projects/p/zones/z-1-a/disks/d}}}`,
	}
	run(t, map[string]testCase{
		"idle":   {bound, withWeb(1, mounts), "incomplete volume-not-available?", ""},
		"in use": {slices.Concat(bound, running(mounts, "n0")), withWeb(1, mounts), "pass", ""},
	})
}
