package nodepool

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/preflight/internal/rule"
)

func (p *Pool) readAKS(pool rule.Argument) *Pool {
	p.name, _ = pool.Get("name").Literal()
	p.machine, _ = pool.Get("vm_size").Literal()
	p.managed = true
	p.count = p.number(1, pool, "node_count", "min_count")
	p.maxPods = int64(p.number(0, pool, "max_pods"))
	p.usualPods = 30
	if p.text(pool.Get("auto_scaling_enabled")) == "true" || p.text(pool.Get("enable_auto_scaling")) == "true" {
		p.most = p.number(0, pool, "max_count")
	}

	p.labels[corev1.LabelOSStable] = strings.ToLower(p.text(pool.Get("os_type").Or("linux")))
	if p.name != "" {
		p.labels["agentpool"] = p.name
	}
	p.readLabels(pool.Get("node_labels"))

	for _, taint := range p.texts(pool.Get("node_taints")) {
		pair, effect, _ := strings.Cut(taint, ":")
		key, value, _ := strings.Cut(pair, "=")
		p.taints = append(p.taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	if p.text(pool.Get("only_critical_addons_enabled")) == "true" {
		p.taints = append(p.taints, noSchedule("CriticalAddonsOnly", "true"))
	}
	if p.text(pool.Get("priority")) == "Spot" {
		const priority = "kubernetes.azure.com/scalesetpriority"
		p.labels[priority] = "spot"
		p.taints = append(p.taints, noSchedule(priority, "spot"))
	}
	return p
}
