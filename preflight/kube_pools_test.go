package preflight_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/report"
)

func TestKubePoolsOfNewClusters(t *testing.T) {
	gke := func(cluster, pool, config string) string {
		return hclBlock(`provider "kubernetes"`, "host = google_container_cluster.main.endpoint") +
			hclBlock(`resource "google_container_cluster" "main"`, `name = "main";remove_default_node_pool = true;`+cluster) +
			hclBlock(`resource "google_container_node_pool" "pool"`, `name = "pool";cluster = google_container_cluster.main.id;node_count = 1;`+pool+
				hclBlock("node_config", cmp.Or(config, `machine_type = "n2-standard-4"`)))
	}
	aks := func(system, more string) string {
		source := hclBlock(`provider "kubernetes"`, "host = azurerm_kubernetes_cluster.main.kube_config[0].host") +
			hclBlock(`resource "azurerm_kubernetes_cluster" "main"`, `name = "main";`+hclBlock("default_node_pool", `name = "system";vm_size = "Standard_D4s_v5";`+system))
		if more != "" {
			source += hclBlock(`resource "azurerm_kubernetes_cluster_node_pool" "more"`,
				`name = "more";kubernetes_cluster_id = azurerm_kubernetes_cluster.main.id;vm_size = "Standard_D4s_v5";`+more)
		}
		return source
	}
	// One of these pods fills a node.
	web := func(replicas int, pod string) string { return hclDeployment("", strconv.Itoa(replicas), "3", pod) }
	apart := hclBlock("affinity", hclBlock("pod_anti_affinity", hclBlock("required_during_scheduling_ignored_during_execution",
		`topology_key = "topology.kubernetes.io/zone";`+hclBlock("label_selector", `match_labels = {app = "web"}`))))
	const zonal, regional, machine = `location = "r-1-a";`, `location = "r-1";`, `machine_type = "n2-standard-4";`
	for name, c := range map[string]struct{ source, want string }{
		"GKE in a zone":                  {gke(zonal, "", "") + web(1, ""), "pass"},
		"GKE in a zone, short":           {gke(zonal, "", "") + web(2, ""), kubeShort},
		"GKE in a region":                {gke(regional, "", "") + web(3, ""), "pass"},
		"GKE in a region, short":         {gke(regional, "", "") + web(4, ""), kubeShort},
		"GKE in one zone of a region":    {gke(regional+`node_locations = ["r-1-a"]`, regional, "") + web(2, ""), kubeShort},
		"GKE in a zone and another":      {gke(zonal+`node_locations = ["r-1-b"]`, zonal, "") + web(2, apart), "pass"},
		"GKE in a pool's own zones":      {gke(zonal, `node_locations = ["r-1-b", "r-1-c"];`, "") + web(3, ""), kubeShort},
		"GKE that autoscales":            {gke(zonal, hclBlock("autoscaling", "max_node_count = 3"), "") + web(3, ""), "pass"},
		"GKE beyond its autoscaler":      {gke(zonal, hclBlock("autoscaling", "max_node_count = 3"), "") + web(4, ""), kubeShort},
		"GKE with a taint":               {gke(zonal, "", machine+hclBlock("taint", `key = "k";value = "v";effect = "NO_SCHEDULE"`)) + web(1, ""), kubeShort},
		"GKE with an unknown taint":      {gke(zonal, "", machine+hclBlock("taint", `key = google_container_cluster.main.id;effect = "NO_SCHEDULE"`)) + web(1, ""), kubeUnsure},
		"GKE on Arm":                     {gke(zonal, "", `machine_type = "t2a-standard-4"`) + web(1, ""), kubeShort},
		"GKE with GPUs":                  {gke(zonal, "", machine+hclBlock("guest_accelerator", `type = "t4"`)) + web(1, ""), kubeUnsure},
		"GKE by architecture":            {gke(zonal, "", "") + web(1, `node_selector = {"kubernetes.io/arch" = "amd64"}`), "pass"},
		"AKS":                            {aks("node_count = 2", "") + web(2, ""), "pass"},
		"AKS, short":                     {aks("node_count = 2", "") + web(3, ""), kubeShort},
		"AKS with a second pool":         {aks("node_count = 2", "node_count = 1") + web(3, ""), "pass"},
		"AKS that autoscales":            {aks("auto_scaling_enabled = true;min_count = 1;max_count = 3", "") + web(3, ""), "pass"},
		"AKS for critical pods only":     {aks("only_critical_addons_enabled = true", "") + web(1, ""), kubeShort},
		"AKS on Spot":                    {aks("", `priority = "Spot"`) + web(2, ""), kubeShort},
		"AKS with an unknown taint":      {aks("", `node_taints = [azurerm_kubernetes_cluster.main.id]`) + web(2, ""), kubeUnsure},
		"AKS in zones that are unknown":  {aks("node_count = 2", "") + web(2, apart), kubeUnsure},
		"AKS with its default pod count": {aks("", "") + hclDeployment("", "40", `"1m"`, ""), kubeUnsure},
	} {
		t.Run(name, func(t *testing.T) {
			kubeExpect(t, kubeOnly(check(t, &cloud.Snapshot{}, kubeHCL(t, c.source))), c.want, "")
		})
	}
}

func TestKubePoolsThatChange(t *testing.T) {
	var cluster []string
	for _, node := range kubeNodes("a", "b") {
		cluster = append(cluster, strings.Replace(node, "labels: {", "labels: {eks.amazonaws.com/nodegroup: pool, ", 1))
	}
	cluster = append(cluster, kubeRunning(kubeCPU("1"), "n0", "n1")...)
	group := func(size int) plan.Value {
		return attributes(fmt.Sprintf(`{"cluster_name": "test", "node_group_name": "pool", "instance_types": ["m5.xlarge"],
			"scaling_config": [{"desired_size": %d, "max_size": %[1]d}]}`, size))
	}
	for name, c := range map[string]struct {
		action         plan.Action
		size, replicas int
		denied, want   string
	}{
		"as it is":                    {plan.NoOp, 2, 2, "", "pass"},
		"grown":                       {plan.Update, 3, 3, "", "pass"},
		"grown too little":            {plan.Update, 3, 4, "", kubeShort},
		"grown, with unseen daemons":  {plan.Update, 3, 3, "daemonsets", kubeUnsure},
		"shrunk":                      {plan.Update, 1, 2, "", kubeUnsure},
		"shrunk, and its pods moved":  {plan.Update, 1, 1, "", kubeUnsure},
		"replaced, with its pods":     {plan.Replace, 2, 2, "", kubeUnsure},
		"replaced, with room for all": {plan.Replace, 4, 2, "", "pass"},
	} {
		t.Run(name, func(t *testing.T) {
			p := kubeYAML(t, kubeApp("Deployment", "db", c.replicas, kubeCPU("3")))
			p.Changes = append(p.Changes, &plan.Change{
				Address: plan.Address{Type: "aws_eks_node_group", Name: "pool"}, Action: c.action, Before: group(2), After: group(c.size),
				Block: &plan.Block{Provider: &plan.Provider{Name: "aws"}},
			})
			result := check(t, kubeCluster(t, p, append(slices.Clone(cluster), c.denied)), p)
			result.Unchecked = slices.DeleteFunc(result.Unchecked, func(gap report.Unchecked) bool { return gap.Rule == "not-modelled" })
			result.Verdict = result.Decide()
			kubeExpect(t, result, c.want, "")
		})
	}
}

// In the JSON syntax, a block is written as an object.
func TestKubePoolInJSONSyntax(t *testing.T) {
	for key, want := range map[string]string{"labels": "pass", "taint": kubeShort} {
		p := kubeYAML(t, kubeApp("Deployment", "db", 1, kubeCPU("1")))
		p.Changes = append(p.Changes, &plan.Change{
			Address: plan.Address{Type: "google_container_node_pool", Name: "pool"}, Action: plan.Create, Block: &plan.Block{Provider: &plan.Provider{Name: "google"}},
			After: attributes(`{"cluster": "test", "location": "r-1-a", "node_count": 1,
				"node_config": {"machine_type": "n2-standard-4", "` + key + `": {"key": "k", "effect": "NO_SCHEDULE"}}}`),
		})
		result := check(t, kubeCluster(t, p, nil), p)
		kubeExpect(t, kubeOnly(result), want, "")
	}
}
