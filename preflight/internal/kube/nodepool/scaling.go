package nodepool

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var (
	// machineTypes may join a cluster.
	machineTypes = object.Set(`aws_instance aws_eks_fargate_profile google_compute_instance
		google_compute_instance_from_template openstack_compute_instance_v2 azurerm_linux_virtual_machine hcloud_server`)
	// groupType matches groups of machines, and the node pools of any provider.
	groupType = regexp.MustCompile(
		`node_?(pool|group)(_v\d)?$|^aws_autoscaling_group$|instance_group_manager$|virtual_machine_scale_set$`)
)

// MayBeNodes reports whether resources of a type may be or make nodes.
func MayBeNodes(resourceType string) bool {
	return machineTypes[resourceType] || groupType.MatchString(resourceType)
}

// HoldsPools reports whether resources of a type are, or have, pools that are modelled.
func HoldsPools(resourceType string) bool {
	return slices.Contains(PoolTypes, resourceType) || resourceType == aksCluster
}

// ScalesUnseen reports whether a change may add nodes in a way that no Pool stands for.
func ScalesUnseen(instance *apply.Instance) bool {
	switch {
	case instance.Address.Data || instance.Is(PoolTypes...):
		return false
	case instance.Action == plan.Update:
		return groupType.MatchString(instance.Address.Type) || instance.Is(gkeCluster) && changesInlinePools(instance)
	case !instance.Action.Creates():
		return false
	case instance.Is(gkeCluster):
		return rule.Arg(instance, "node_pool").Pending() || rule.Arg(instance, "remove_default_node_pool").Pending()
	}
	return MayBeNodes(instance.Address.Type)
}

// changesInlinePools reports whether an update may add or resize the pools inside a GKE cluster.
func changesInlinePools(cluster *apply.Instance) bool {
	before, _ := rule.Before(cluster).Get("node_pool").Blocks().Get(rule.Aside)
	after, known := rule.Arg(cluster, "node_pool").Blocks().Get(rule.Aside)
	same := func(was, is rule.Argument) bool {
		name, _ := was.Get("name").Literal()
		count, _ := was.Get("node_count").Literal()
		return is.Get("name").Surely(name) && is.Get("node_count").Surely(count)
	}
	return !known || len(after) > 0 && !slices.EqualFunc(before, after, same)
}

// MakesOwnNodes reports whether a cluster resource may have the cloud make nodes on demand.
func MakesOwnNodes(cluster *apply.Instance) bool {
	return rule.Arg(cluster, "enable_autopilot").MayBe("true") ||
		rule.Arg(cluster, "cluster_autoscaling").Block().Get("enabled").MayBe("true") ||
		rule.Arg(cluster, "compute_config").Block().Get("enabled").MayBe("true") ||
		rule.Arg(cluster, "node_provisioning_profile").Block().Get("mode").MayBe("Auto")
}

// IsMadeOnDemand reports whether a node is one of Karpenter, Autopilot, Auto Mode or Fargate.
func IsMadeOnDemand(n *corev1.Node) bool {
	computeType := n.Labels["eks.amazonaws.com/compute-type"]
	return n.Labels["karpenter.sh/nodepool"] != "" || strings.HasPrefix(n.Name, "gk3-") ||
		computeType == "auto" || computeType == "fargate"
}

// HidesAutoscaler reports whether a node is of a cloud that runs its autoscaler out of sight.
func HidesAutoscaler(n *corev1.Node) bool {
	return n.Labels[gkePoolLabel] != "" || n.Labels[aksPoolLabel] != ""
}

// EndpointOf returns the host of a cluster resource's API server, or "".
func EndpointOf(cluster *apply.Instance) string {
	name := "endpoint"
	if cluster.Is(aksCluster) {
		name = "fqdn"
	}
	endpoint, _ := rule.Arg(cluster, name).Literal()
	return endpoint
}
