package kube

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// changesInlinePools reports whether an update adds or resizes the pools inside a GKE cluster.
func changesInlinePools(instance *model.Instance) bool {
	sizes := func(cluster plan.Value) (all []string) {
		for _, inline := range blocksOf(cluster.Get("node_pool")) {
			all = append(all, inline.Get("name").Text()+"="+inline.Get("node_count").Text())
		}
		return all
	}
	return instance.Is(gkeCluster) && instance.Action == plan.Update && sizes(instance.After) != nil && !slices.Equal(sizes(instance.After), sizes(instance.Before))
}

func (t *target) readGKE(p *pool, v plan.Value) {
	p.name, p.managed = v.Get("name").Text(), true
	zones := t.placeGKE(p, v)
	config, scaling := blockOf(v.Get("node_config")), blockOf(v.Get("autoscaling"))
	// The counts are for each zone.
	p.count = zones * p.number(p.number(0, scaling, "min_node_count"), v, "node_count", "initial_node_count")
	p.most = max(zones*p.number(0, scaling, "max_node_count"), p.number(0, scaling, "total_max_node_count"))
	if p.machine = config.Get("machine_type").Text(); config.Get("machine_type").Unset() {
		p.machine = "e2-medium"
	}
	p.maxPods, p.usualPods = int64(p.number(0, v, "max_pods_per_node")), 110
	p.readLabels(config, "labels")
	p.readTaints(config)
	if architectureOf(p.machine) == "arm64" {
		p.taints = append(p.taints, noSchedule(corev1.LabelArchStable, "arm64"))
	}
	if strings.HasPrefix(strings.ToUpper(config.Get("image_type").Text()), "WINDOWS") {
		p.labels[corev1.LabelOSStable], p.taints = "windows", append(p.taints, noSchedule("node.kubernetes.io/os", "windows"))
	}
	if len(blocksOf(config.Get("sandbox_config"))) > 0 {
		p.mayTaint = append(p.mayTaint, noSchedule("sandbox.gke.io/runtime", "gvisor"))
	}
	if accelerators := blocksOf(config.Get("guest_accelerator")); len(accelerators) > 0 {
		p.labels["cloud.google.com/gke-accelerator"] = accelerators[0].Get("type").Text()
		// GKE adds this only if the cluster has a pool without GPUs.
		p.mayTaint = append(p.mayTaint, noSchedule("nvidia.com/gpu", "present"))
	}
}

// placeGKE returns the number of the pool's zones, and names them if it can. A
// pool that lists none has those of its cluster.
func (t *target) placeGKE(p *pool, v plan.Value) (zones int) {
	cluster := v
	owner := t.clusterOf(p)
	if owner != nil {
		cluster = owner.After
	}
	location := cmp.Or(cluster.Get("location").Text(), v.Get("location").Text())
	if p.zones = texts(p.get(v, "node_locations")); len(p.zones) > 0 && !p.Is(gkeCluster) {
		return len(p.zones)
	}
	if len(p.zones) == 0 {
		p.zones = texts(p.get(cluster, "node_locations"))
	}
	// A zonal cluster lists only its further zones.
	if strings.Count(location, "-") > 1 && !slices.Contains(p.zones, location) {
		p.zones = append(p.zones, location)
	}
	if owner == nil {
		for _, n := range live[*corev1.Node](t, "nodes") {
			if zone := zoneIn(n.Labels); zone != "" && !slices.Contains(p.zones, zone) {
				p.zones = append(p.zones, zone)
			}
		}
	}
	if len(p.zones) > 0 {
		return len(p.zones)
	}
	if location == "" {
		p.notKnown("location")
	}
	const zonesOfRegion = 3
	return zonesOfRegion
}
