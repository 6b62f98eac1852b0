package kube_test

import (
	"fmt"
	"slices"
	"testing"
)

func TestScheduling(t *testing.T) {
	one, two := nodes("a"), nodes("a", "b")
	web := func(replicas int, pod string, spec ...string) []string {
		return []string{app("Deployment", "web", replicas, pod, spec...)}
	}
	const (
		spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], "
		setup  = "initContainers: [{name: i, resources: {requests: {cpu: 3}}%s}], "
	)
	apart := affinity("podAntiAffinity", "web") + cpu("1")
	run(t, map[string]testCase{
		"an init container runs alone": {one, web(1, fmt.Sprintf(setup, "")+cpu("2")), "pass", ""},
		"a sidecar runs beside": {one, web(1, fmt.Sprintf(setup, ", restartPolicy: Always")+cpu("2")), short,
			""},
		"a limit is the request": {one, web(3, "containers: [{name: c, resources: {limits: {cpu: 2}}}]"), short,
			"Use 2 replicas"},
		"the pod count": {one, web(6, cpu("1m")), short, "Use 5 replicas"},
		"overhead": {append(one, "runtimeclasses {metadata: {name: vm}, overhead: {podFixed: {cpu: 1}}}"),
			web(1, "runtimeClassName: vm, "+cpu("4")), short, ""},
		"a missing priority class":   {one, web(1, "priorityClassName: high, "+cpu("1")), "fail not-found:1", ""},
		"a huge exponent":            {one, web(1, cpu("1e999999999")), "incomplete pod-unschedulable?", ""},
		"a tiny exponent":            {one, web(1, cpu(`"1e-999999999"`)), "incomplete pod-unschedulable?", ""},
		"a quantity that is no such": {one, web(1, cpu("lots")), "incomplete pod-unschedulable?", ""},
		"spread within the skew":     {nodes("a", "a", "b"), web(3, spread+cpu("3")), "pass", ""},
		"spread beyond the skew":     {nodes("a", "a", "a", "b"), web(4, spread+cpu("3")), short, "Use 3 replicas"},
		"affinity waits for its pod": {two, append(web(1, cpu("1")),
			app("Deployment", "cache", 1, affinity("podAffinity", "web")+cpu("1"))), "pass", ""},
		"affinity to nothing": {two, web(1, affinity("podAffinity", "db")+cpu("1")), short, ""},
		"another pod's anti-affinity": {slices.Concat(one, running(affinity("podAntiAffinity", "db")+cpu("1"), "n0")),
			[]string{app("Deployment", "db", 1, cpu("1"))}, short, ""},
		"preemption may help": {slices.Concat(one, running(cpu("4"), "n0"),
			[]string{"priorityclasses {metadata: {name: high}, value: 9}"}),
			[]string{app("Deployment", "db", 1,
				"priorityClassName: high, "+cpu("1"))}, "incomplete pod-unschedulable?", ""},
		"Karpenter may help": {[]string{"nodes {metadata: {name: k, labels: {karpenter.sh/nodepool: all}}, status: {allocatable: {cpu: 1, pods: 9}}}"},
			web(2, cpu("8")), "incomplete pod-unschedulable?", ""},
		"a DaemonSet on a full node": {slices.Concat(two, running(cpu("4"), "n0")),
			[]string{app("DaemonSet", "agent", 0, cpu("1"))}, short, ""},

		"no room to surge": {slices.Concat(two, running(cpu("3"), "n0", "n1")), web(2, cpu("3")), short,
			"maxUnavailable to 1"},
		"room to surge": {slices.Concat(two, running(cpu("2"), "n0", "n1")), web(2, cpu("2")), "pass", ""},
		"a quarter may be down": {slices.Concat(two, running(cpu("2"), "n0", "n0", "n1", "n1")), web(4, cpu("2")),
			"pass", ""},
		"Recreate needs no room": {slices.Concat(one, running(cpu("3"), "n0")),
			web(1, cpu("4"), "strategy: {type: Recreate}"), "pass", ""},
		"no node to surge to": {slices.Concat(two, running(apart, "n0", "n1")), web(2, apart), short,
			"maxUnavailable to 1"},
		"a node to surge to": {slices.Concat(nodes("a", "b", "c"), running(apart, "n0", "n1")), web(2, apart),
			"pass", ""},

		"a quota with no room to surge": {slices.Concat(two, running(cpu("1"), "n0", "n1"), quota("cpu: 2", "cpu: 2")),
			web(2, cpu("1")), "fail quota-exceeded:1", "maxUnavailable to 1"},
		"a quota with room to surge": {slices.Concat(two, running(cpu("1"), "n0", "n1"), quota("cpu: 3", "cpu: 2")),
			web(2, cpu("1")), "pass", ""},
		"a quota wants a limit": {slices.Concat(one, quota("limits.memory: 1Gi", "")), web(1, cpu("1")),
			"fail quota-exceeded:1", ""},
		"a quota of pods": {slices.Concat(one, quota("pods: 3", "pods: 1")), web(4, cpu("1m")),
			"fail quota-exceeded:2", "Use 2 replicas"},
		"above a LimitRange": {append(one, "limitranges/default {spec: {limits: [{type: Container, max: {cpu: 1}}]}}"),
			web(1, cpu("2")), "fail quota-exceeded:1", ""},
	})
}
