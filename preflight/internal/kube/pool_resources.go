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

var (
	clusterTypes = []string{"aws_eks_cluster", gkeCluster, aksCluster}
	poolTypes    = []string{"aws_eks_node_group", "google_container_node_pool", "azurerm_kubernetes_cluster_node_pool"}
)

func makesOwnNodes(cluster plan.Value) bool {
	return cluster.Get("enable_autopilot").True() || blockOf(cluster.Get("cluster_autoscaling")).Get("enabled").True() ||
		blockOf(cluster.Get("compute_config")).Get("enabled").True() || blockOf(cluster.Get("node_provisioning_profile")).Get("mode").Text() == "Auto"
}

func (t *target) poolsOf(instance *model.Instance) []*pool {
	if instance.Action == plan.Delete {
		return t.poolsIn(instance, instance.Before)
	}
	pools := t.poolsIn(instance, instance.After)
	if len(pools) == 1 && instance.Action != plan.Create && !instance.Is(gkeCluster) {
		pools[0].before = t.poolsIn(instance, instance.Before)[0]
	}
	return pools
}

func (t *target) poolsIn(instance *model.Instance, v plan.Value) (pools []*pool) {
	add := func(label string, cluster plan.Value) *pool {
		pools = append(pools, &pool{Instance: instance, label: label, cluster: cluster, labels: map[string]string{corev1.LabelOSStable: "linux"}})
		return pools[len(pools)-1]
	}
	switch {
	case instance.Is("aws_eks_node_group"):
		add(eksPoolLabel, v.Get("cluster_name")).readEKS(v)
	case instance.Is("google_container_node_pool"):
		t.readGKE(add(gkePoolLabel, v.Get("cluster")), v)
	case instance.Is("azurerm_kubernetes_cluster_node_pool"):
		add(aksPoolLabel, v.Get("kubernetes_cluster_id")).readAKS(v)
	case instance.Is(aksCluster):
		add(aksPoolLabel, v.Get("name")).readAKS(blockOf(v.Get("default_node_pool")))
	case instance.Is(gkeCluster) && instance.Action.Creates() && !v.Get("enable_autopilot").True():
		// Only for a new cluster: the state of one lists the pools of other resources too.
		for _, inline := range blocksOf(v.Get("node_pool")) {
			t.readGKE(add(gkePoolLabel, v.Get("name")), inline)
		}
		if len(pools) == 0 && !v.Get("remove_default_node_pool").True() {
			t.readGKE(add(gkePoolLabel, v.Get("name")), v.With("name", plan.ValueOf("default-pool")))
		}
	}
	return pools
}

// get returns an argument, and notes it if it is not known.
func (p *pool) get(block plan.Value, name string) plan.Value {
	value := block.Get(name)
	if value.Pending() && !value.Hidden() {
		p.notKnown(name)
	}
	return value
}

func (p *pool) notKnown(name string) {
	if !slices.Contains(p.unknown, name) {
		p.unknown = append(p.unknown, name)
	}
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
	for _, taint := range blocksOf(p.get(block, "taint")) {
		key, value, effect := taint.Get("key"), taint.Get("value"), taint.Get("effect")
		if key.Pending() || value.Pending() || effect.Pending() {
			p.notKnown("taint")
			continue
		}
		p.taints = append(p.taints, corev1.Taint{Key: key.Text(), Value: value.Text(), Effect: effects[effect.Text()]})
	}
}

func noSchedule(key, value string) corev1.Taint {
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffectNoSchedule}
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
	scaling := blockOf(v.Get("scaling_config"))
	p.count, p.most = p.number(0, scaling, "desired_size"), p.number(0, scaling, "max_size")
	machines := texts(v.Get("instance_types"))
	if v.Get("instance_types").Unset() && len(blocksOf(v.Get("launch_template"))) == 0 {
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

func (p *pool) readAKS(v plan.Value) {
	p.name, p.machine, p.managed = v.Get("name").Text(), v.Get("vm_size").Text(), true
	p.count, p.maxPods, p.usualPods = p.number(1, v, "node_count", "min_count"), int64(p.number(0, v, "max_pods")), 30
	if v.Get("auto_scaling_enabled").True() || v.Get("enable_auto_scaling").True() {
		p.most = p.number(0, v, "max_count")
	}
	p.labels[corev1.LabelOSStable] = strings.ToLower(cmp.Or(v.Get("os_type").Text(), "linux"))
	if p.name != "" {
		p.labels["agentpool"] = p.name
	}
	p.readLabels(v, "node_labels")
	for _, taint := range p.get(v, "node_taints").Items() {
		if taint.Pending() {
			p.notKnown("node_taints")
			continue
		}
		pair, effect, _ := strings.Cut(taint.Text(), ":")
		key, value, _ := strings.Cut(pair, "=")
		p.taints = append(p.taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	if v.Get("only_critical_addons_enabled").True() {
		p.taints = append(p.taints, noSchedule("CriticalAddonsOnly", "true"))
	}
	if v.Get("priority").Text() == "Spot" {
		const priority = "kubernetes.azure.com/scalesetpriority"
		p.labels[priority], p.taints = "spot", append(p.taints, noSchedule(priority, "spot"))
	}
}
