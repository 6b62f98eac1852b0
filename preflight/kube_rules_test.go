package preflight_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
)

func kubeJSON(t *testing.T, text string) json.RawMessage {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return converted
}

// A kubeCase has objects in YAML. Those of the cluster start with the key of their list.
type kubeCase struct {
	cluster, applied []string
	want, advice     string
}

func kubeYAML(t *testing.T, documents ...string) *plan.Plan {
	t.Helper()
	p, err := plan.Load("-", plan.Options{Stdin: strings.NewReader(strings.Join(documents, "\n---\n"))})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// kubeCluster answers what the plan asks with these objects. A key by itself is a list that is denied.
func kubeCluster(t *testing.T, p *plan.Plan, objects []string) *cloud.Snapshot {
	t.Helper()
	cluster := &cloud.Kubernetes{Name: "test", Lists: map[string]cloud.Section[json.RawMessage]{}, Autoscaler: cloud.Known(cloud.KubernetesAutoscaler{})}
	for _, query := range preflight.Needs([]*plan.Plan{p}, nil).Kubernetes {
		for _, key := range query.Lists {
			if strings.HasSuffix(key, "/") {
				key += "default"
			}
			var items []string
			for _, object := range objects {
				if text, is := strings.CutPrefix(object, key+" "); is {
					items = append(items, text)
				}
			}
			if cluster.Lists[key] = cloud.Known(kubeJSON(t, "["+strings.Join(items, ",")+"]")); slices.Contains(objects, key) {
				cluster.Lists[key] = cloud.Section[json.RawMessage]{Status: cloud.Denied, Reason: "403"}
			}
		}
	}
	return &cloud.Snapshot{Kubernetes: []*cloud.Kubernetes{cluster}}
}

func runKubeCases(t *testing.T, cases map[string]kubeCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			p := kubeYAML(t, c.applied...)
			kubeExpect(t, check(t, kubeCluster(t, p, c.cluster), p), c.want, c.advice)
		})
	}
}

func kubeObject(version, kind, metadata, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\nspec: {%s}", version, kind, metadata, spec)
}

func kubeQuota(hard, used string) []string {
	return []string{fmt.Sprintf("resourcequotas/default {metadata: {name: q, namespace: default}, spec: {hard: {%s}}, status: {used: {%s}}}", hard, used)}
}

// kubeNodes returns a node of 4 CPUs in each zone, named n0 and on.
func kubeNodes(zones ...string) (nodes []string) {
	for i, zone := range zones {
		nodes = append(nodes, fmt.Sprintf(`nodes {metadata: {name: n%d, labels: {kubernetes.io/hostname: n%[1]d, topology.kubernetes.io/zone: %s}},
      status: {allocatable: {cpu: 4, memory: 16Gi, pods: 5}}}`, i, zone))
	}
	return nodes
}

func kubeCPU(cpu string) string {
	return "containers: [{name: c, resources: {requests: {cpu: " + cpu + "}}}]"
}

func kubeApp(kind, name string, replicas int, pod string, spec ...string) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: %s\nmetadata: {name: %s}\nspec: {replicas: %d, template: {metadata: {labels: {app: %[2]s}}, spec: {%[4]s}}, %s}",
		kind, name, replicas, pod, strings.Join(spec, ", "))
}

// kubeRunning returns the Deployment web with a pod on each of these nodes.
func kubeRunning(pod string, nodes ...string) []string {
	objects := []string{fmt.Sprintf("deployments/default {metadata: {name: web, namespace: default}, spec: {replicas: %d, template: {spec: {%s}}}}", len(nodes), pod)}
	for i, node := range nodes {
		objects = append(objects, fmt.Sprintf(`pods {metadata: {name: web-h-%d, namespace: default, labels: {app: web, pod-template-hash: h},
      ownerReferences: [{kind: ReplicaSet, name: web-h}]}, spec: {nodeName: %s, %s}, status: {phase: Running}}`, i, node, pod))
	}
	return objects
}

func kubeAffinity(kind, app string) string {
	return fmt.Sprintf(`affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution:
      [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: %s}}}]}}, `, kind, app)
}

func TestKubeScheduling(t *testing.T) {
	one, two := kubeNodes("a"), kubeNodes("a", "b")
	web := func(replicas int, pod string, spec ...string) []string {
		return []string{kubeApp("Deployment", "web", replicas, pod, spec...)}
	}
	const (
		short  = "fail pod-unschedulable:1"
		spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], "
		setup  = "initContainers: [{name: i, resources: {requests: {cpu: 3}}%s}], "
	)
	apart := kubeAffinity("podAntiAffinity", "web") + kubeCPU("1")
	runKubeCases(t, map[string]kubeCase{
		"an init container runs alone": {one, web(1, fmt.Sprintf(setup, "")+kubeCPU("2")), "pass", ""},
		"a sidecar runs beside":        {one, web(1, fmt.Sprintf(setup, ", restartPolicy: Always")+kubeCPU("2")), short, ""},
		"a limit is the request":       {one, web(3, "containers: [{name: c, resources: {limits: {cpu: 2}}}]"), short, "Use 2 replicas"},
		"the pod count":                {one, web(6, kubeCPU("1m")), short, "Use 5 replicas"},
		"overhead": {append(one, "runtimeclasses {metadata: {name: vm}, overhead: {podFixed: {cpu: 1}}}"),
			web(1, "runtimeClassName: vm, "+kubeCPU("4")), short, ""},
		"a missing priority class":   {one, web(1, "priorityClassName: high, "+kubeCPU("1")), "fail not-found:1", ""},
		"a quantity that is no such": {one, web(1, kubeCPU("lots")), "incomplete pod-unschedulable?", ""},
		"spread within the skew":     {kubeNodes("a", "a", "b"), web(3, spread+kubeCPU("3")), "pass", ""},
		"spread beyond the skew":     {kubeNodes("a", "a", "a", "b"), web(4, spread+kubeCPU("3")), short, "Use 3 replicas"},
		"affinity waits for its pod": {two, append(web(1, kubeCPU("1")),
			kubeApp("Deployment", "cache", 1, kubeAffinity("podAffinity", "web")+kubeCPU("1"))), "pass", ""},
		"affinity to nothing": {two, web(1, kubeAffinity("podAffinity", "db")+kubeCPU("1")), short, ""},
		"another pod's anti-affinity": {slices.Concat(one, kubeRunning(kubeAffinity("podAntiAffinity", "db")+kubeCPU("1"), "n0")),
			[]string{kubeApp("Deployment", "db", 1, kubeCPU("1"))}, short, ""},
		"preemption may help": {slices.Concat(one, kubeRunning(kubeCPU("4"), "n0"), []string{"priorityclasses {metadata: {name: high}, value: 9}"}),
			[]string{kubeApp("Deployment", "db", 1, "priorityClassName: high, "+kubeCPU("1"))}, "incomplete pod-unschedulable?", ""},
		"Karpenter may help": {[]string{"nodes {metadata: {name: k, labels: {karpenter.sh/nodepool: all}}, status: {allocatable: {cpu: 1, pods: 9}}}"},
			web(2, kubeCPU("8")), "incomplete pod-unschedulable?", ""},
		"a DaemonSet on a full node": {slices.Concat(two, kubeRunning(kubeCPU("4"), "n0")), []string{kubeApp("DaemonSet", "agent", 0, kubeCPU("1"))}, short, ""},

		"no room to surge":       {slices.Concat(two, kubeRunning(kubeCPU("3"), "n0", "n1")), web(2, kubeCPU("3")), short, "maxUnavailable to 1"},
		"room to surge":          {slices.Concat(two, kubeRunning(kubeCPU("2"), "n0", "n1")), web(2, kubeCPU("2")), "pass", ""},
		"a quarter may be down":  {slices.Concat(two, kubeRunning(kubeCPU("2"), "n0", "n0", "n1", "n1")), web(4, kubeCPU("2")), "pass", ""},
		"Recreate needs no room": {slices.Concat(one, kubeRunning(kubeCPU("3"), "n0")), web(1, kubeCPU("4"), "strategy: {type: Recreate}"), "pass", ""},
		"no node to surge to":    {slices.Concat(two, kubeRunning(apart, "n0", "n1")), web(2, apart), short, "maxUnavailable to 1"},
		"a node to surge to":     {slices.Concat(kubeNodes("a", "b", "c"), kubeRunning(apart, "n0", "n1")), web(2, apart), "pass", ""},

		"a quota with no room to surge": {slices.Concat(two, kubeRunning(kubeCPU("1"), "n0", "n1"), kubeQuota("cpu: 2", "cpu: 2")),
			web(2, kubeCPU("1")), "fail quota-exceeded:1", "maxUnavailable to 1"},
		"a quota with room to surge": {slices.Concat(two, kubeRunning(kubeCPU("1"), "n0", "n1"), kubeQuota("cpu: 3", "cpu: 2")), web(2, kubeCPU("1")), "pass", ""},
		"a quota wants a limit":      {slices.Concat(one, kubeQuota("limits.memory: 1Gi", "")), web(1, kubeCPU("1")), "fail quota-exceeded:1", ""},
		"a quota of pods":            {slices.Concat(one, kubeQuota("pods: 3", "pods: 1")), web(4, kubeCPU("1m")), "fail quota-exceeded:2", "Use 2 replicas"},
		"above a LimitRange": {append(one, "limitranges/default {spec: {limits: [{type: Container, max: {cpu: 1}}]}}"),
			web(1, kubeCPU("2")), "fail quota-exceeded:1", ""},
	})
}

func TestKubeStorage(t *testing.T) {
	class := func(provisioner, mode string, zones ...string) []string {
		return append(kubeNodes(zones...), "csidrivers {metadata: {name: ebs.csi.aws.com}}",
			fmt.Sprintf("storageclasses {metadata: {name: disk}, provisioner: %s, volumeBindingMode: %s}", provisioner, mode))
	}
	const (
		spec   = "{accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}"
		claim  = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\nspec: " + spec
		mounts = "containers: [{name: c}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"
		ebs    = "ebs.csi.aws.com"
		late   = "WaitForFirstConsumer"
	)
	users := func(replicas int, more string) []string {
		return []string{claim, kubeApp("Deployment", "web", replicas, more+mounts)}
	}
	set := func(replicas int) []string {
		return []string{kubeApp("StatefulSet", "db", replicas, kubeCPU("1"), "volumeClaimTemplates: [{metadata: {name: d}, spec: "+spec+"}]")}
	}
	local := class("kubernetes.io/no-provisioner", late, "a", "b")
	for _, node := range []string{"n0", "n1"} {
		local = append(local, fmt.Sprintf(`persistentvolumes {metadata: {name: on-%s}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi},
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%[1]s]}]}]}}}}`, node))
	}
	const inZoneA = "nodeSelector: {topology.kubernetes.io/zone: a}, "
	runKubeCases(t, map[string]kubeCase{
		"a claim that is not there":        {kubeNodes("a"), users(1, "")[1:], "fail claim-unbound:1", ""},
		"a class that is not there":        {kubeNodes("a"), users(1, ""), "fail claim-unbound:1", ""},
		"a driver that is not there":       {class("pd.csi.storage.gke.io", late, "a"), users(1, ""), "fail claim-unbound:1", ""},
		"a provisioned claim":              {class(ebs, late, "a", "b"), users(1, inZoneA), "pass", ""},
		"a zone that is chosen early":      {class(ebs, "Immediate", "a", "b"), users(1, inZoneA), "risk volume-zone-mismatch:1", ""},
		"replicas on one disk":             {class(ebs, late, "a", "a"), users(2, ""), "fail multi-attach-conflict:1", "Use 1 replica"},
		"replicas on one disk and node":    {class(ebs, late, "a"), users(2, ""), "pass", ""},
		"replicas that affinity keeps":     {class(ebs, late, "a", "a"), users(2, kubeAffinity("podAffinity", "web")), "pass", ""},
		"replicas follow a local volume":   {local, users(2, ""), "pass", ""},
		"a local volume for each replica":  {local, set(2), "pass", ""},
		"more replicas than local volumes": {local, set(3), "fail claim-unbound:1", "Use 2 replicas"},
		"a driver with no CSIDriver attaches": {append(class("other.example.com", late, "a"),
			"csinodes {metadata: {name: n0}, spec: {drivers: [{name: other.example.com, allocatable: {count: 2}}]}}"), set(3), "fail attachment-limit:1", ""},
		"more replicas than attachments": {append(class(ebs, late, "a"), "csinodes {metadata: {name: n0}, spec: {drivers: [{name: ebs.csi.aws.com, allocatable: {count: 2}}]}}"),
			set(3), "fail attachment-limit:1", "Use 2 replicas"},
	})
}
