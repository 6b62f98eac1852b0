package kube

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

const (
	gkeCluster = "google_container_cluster"
	aksCluster = "azurerm_kubernetes_cluster"

	eksPoolLabel = "eks.amazonaws.com/nodegroup"
	gkePoolLabel = "cloud.google.com/gke-nodepool"
	aksPoolLabel = "kubernetes.azure.com/agentpool"
)

var clusterTypes = []string{"aws_eks_cluster", gkeCluster, aksCluster}

func makesOwnNodes(cluster plan.Value) bool {
	return cluster.Get("enable_autopilot").True() || cluster.Get("cluster_autoscaling").First().Get("enabled").True() ||
		cluster.Get("compute_config").First().Get("enabled").True() || cluster.Get("node_provisioning_profile").First().Get("mode").Text() == "Auto"
}

func poolsOf(instance *model.Instance) []*pool {
	if instance.Action == plan.Delete {
		return poolsIn(instance, instance.Before)
	}
	return poolsIn(instance, instance.After)
}

func poolsIn(instance *model.Instance, v plan.Value) (pools []*pool) {
	add := func(label string, cluster plan.Value) *pool {
		pools = append(pools, &pool{Instance: instance, label: label, cluster: cluster, labels: map[string]string{corev1.LabelOSStable: "linux"}})
		return pools[len(pools)-1]
	}
	switch {
	case instance.Is("aws_eks_node_group"):
		add(eksPoolLabel, v.Get("cluster_name")).readEKS(v)
	case instance.Is("google_container_node_pool"):
		add(gkePoolLabel, v.Get("cluster")).readGKE(v, v)
	case instance.Is("azurerm_kubernetes_cluster_node_pool"):
		add(aksPoolLabel, v.Get("kubernetes_cluster_id")).readAKS(v)
	case instance.Is(aksCluster):
		add(aksPoolLabel, v.Get("name")).readAKS(v.Get("default_node_pool").First())
	case instance.Is(gkeCluster) && instance.Action.Creates() && !v.Get("enable_autopilot").True():
		// Only for a new cluster: the state of one lists the pools of other resources too.
		for _, inline := range v.Get("node_pool").Items() {
			add(gkePoolLabel, v.Get("name")).readGKE(inline, v)
		}
		if len(pools) == 0 && !v.Get("remove_default_node_pool").True() {
			add(gkePoolLabel, v.Get("name")).readGKE(v.With("name", plan.ValueOf("default-pool")), v)
		}
	}
	return pools
}

// get returns an argument, and notes it if it is not known.
func (p *pool) get(block plan.Value, name string) plan.Value {
	value := block.Get(name)
	if value.Pending() && !value.Hidden() && !slices.Contains(p.unknown, name) {
		p.unknown = append(p.unknown, name)
	}
	return value
}

// number returns the first of these arguments that is set, or the fallback.
func (p *pool) number(fallback int, block plan.Value, names ...string) int {
	for _, name := range names {
		if number, known := p.get(block, name).Int(); known {
			return int(number)
		}
	}
	return fallback
}

func (p *pool) readLabels(block plan.Value, name string) {
	labels := p.get(block, name)
	for _, key := range labels.Keys() {
		if value := p.get(labels, key); value.Known() {
			p.labels[key] = value.Text()
		}
	}
}

var effects = map[string]corev1.TaintEffect{
	"NO_SCHEDULE": corev1.TaintEffectNoSchedule, "NO_EXECUTE": corev1.TaintEffectNoExecute, "PREFER_NO_SCHEDULE": corev1.TaintEffectPreferNoSchedule,
}

func (p *pool) readTaints(block plan.Value) {
	for _, taint := range p.get(block, "taint").Items() {
		key, value, effect := p.get(taint, "key"), p.get(taint, "value"), p.get(taint, "effect")
		if !key.Pending() && !value.Pending() && !effect.Pending() {
			p.taints = append(p.taints, corev1.Taint{Key: key.Text(), Value: value.Text(), Effect: effects[effect.Text()]})
		}
	}
}

func (p *pool) noSchedule(key, value string) {
	p.taints = append(p.taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffectNoSchedule})
}

func texts(list plan.Value) (items []string) {
	for _, item := range list.Items() {
		if item.Text() != "" {
			items = append(items, item.Text())
		}
	}
	return items
}

func (p *pool) readEKS(v plan.Value) {
	p.name = v.Get("node_group_name").Text()
	scaling := v.Get("scaling_config").First()
	p.count, p.most = p.number(0, scaling, "desired_size"), p.number(0, scaling, "max_size")
	machines := texts(v.Get("instance_types"))
	if v.Get("instance_types").Unset() && len(v.Get("launch_template").Items()) == 0 {
		machines = []string{"t3.medium"}
	}
	// Among several types, only the size that they share is known.
	if len(machines) > 0 && !slices.ContainsFunc(machines, func(other string) bool { return !sameSize(other, machines[0]) }) {
		p.machine = machines[0]
	}
	if strings.HasPrefix(v.Get("ami_type").Text(), "WINDOWS") {
		p.labels[corev1.LabelOSStable] = "windows"
	}
	p.readLabels(v, "labels")
	p.readTaints(v)
}

// readGKE takes the location from the cluster where the pool is a part of it.
func (p *pool) readGKE(v, cluster plan.Value) {
	p.name, p.managed = v.Get("name").Text(), true
	if p.zones = texts(v.Get("node_locations")); len(p.zones) == 0 {
		p.zones = texts(cluster.Get("node_locations"))
	}
	location, zones := cluster.Get("location").Text(), len(p.zones)
	switch {
	case zones > 0:
	case strings.Count(location, "-") > 1:
		p.zones, zones = []string{location}, 1
	default:
		zones = 1
	}
	config, scaling := v.Get("node_config").First(), v.Get("autoscaling").First()
	p.count = zones * p.number(p.number(0, scaling, "min_node_count"), v, "node_count", "initial_node_count")
	p.most = max(zones*p.number(0, scaling, "max_node_count"), p.number(0, scaling, "total_max_node_count"))
	if len(p.zones) == 0 {
		// Counts are for each zone, and a region's pool has three unless its cluster says otherwise.
		p.count, p.most = 3*p.count, max(3*p.number(0, scaling, "max_node_count"), p.most)
		if !strings.Contains(location, "-") {
			p.unknown = append(p.unknown, "location")
		}
	}
	if p.machine = config.Get("machine_type").Text(); config.Get("machine_type").Unset() {
		p.machine = "e2-medium"
	}
	p.maxPods = int64(p.number(110, v, "max_pods_per_node"))
	p.readLabels(config, "labels")
	p.readTaints(config)
	if len(config.Get("guest_accelerator").Items()) > 0 {
		p.labels["cloud.google.com/gke-accelerator"] = config.Get("guest_accelerator").First().Get("type").Text()
	}
}

func (p *pool) readAKS(v plan.Value) {
	p.name, p.machine, p.managed = v.Get("name").Text(), v.Get("vm_size").Text(), true
	p.count, p.maxPods = p.number(1, v, "node_count", "min_count"), int64(p.number(30, v, "max_pods"))
	if v.Get("auto_scaling_enabled").True() || v.Get("enable_auto_scaling").True() {
		p.most = p.number(0, v, "max_count")
	}
	p.labels[corev1.LabelOSStable] = strings.ToLower(cmp.Or(v.Get("os_type").Text(), "linux"))
	if p.name != "" {
		p.labels["agentpool"] = p.name
	}
	p.readLabels(v, "node_labels")
	for _, taint := range texts(p.get(v, "node_taints")) {
		pair, effect, _ := strings.Cut(taint, ":")
		key, value, _ := strings.Cut(pair, "=")
		p.taints = append(p.taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	if v.Get("only_critical_addons_enabled").True() {
		p.noSchedule("CriticalAddonsOnly", "true")
	}
	if v.Get("priority").Text() == "Spot" {
		p.noSchedule("kubernetes.azure.com/scalesetpriority", "spot")
	}
}
