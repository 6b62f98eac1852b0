package preflight_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
)

func kubeJob(name, pod string) string {
	return kubeObject("batch/v1", "Job", "name: "+name, "template: {spec: {"+pod+"}}")
}

func kubeCronJob(name, pod string) string {
	return kubeObject("batch/v1", "CronJob", "name: "+name, "jobTemplate: {spec: {template: {spec: {"+pod+"}}}}")
}

func kubeWeb(replicas int, pod string, others ...string) []string {
	return append(others, kubeApp("Deployment", "web", replicas, pod))
}

const (
	kubeShort  = "fail pod-unschedulable:1"
	kubeUnsure = "incomplete pod-unschedulable?"
)

func TestKubeUnknownsNeverPass(t *testing.T) {
	one := kubeNodes("a")
	hpa := func(least string) string {
		return kubeObject("autoscaling/v2", "HorizontalPodAutoscaler", "name: web", "scaleTargetRef: {kind: Deployment, name: web}, minReplicas: "+least)
	}
	inShop := []string{kubeObject("v1", "Pod", "name: p, namespace: shop", kubeCPU("1"))}
	limits := func(item string) []string {
		return append(kubeNodes("a"), "limitranges/default {spec: {limits: ["+item+"]}}")
	}
	balancer := kubeObject("v1", "Service", "name: web", "type: LoadBalancer")
	meshed := slices.Concat(one, kubeRunning(kubeCPU("1"), "n0")[:1],
		kubeRunning("containers: [{name: c, resources: {requests: {cpu: 1}}}, {name: proxy, resources: {requests: {cpu: 1}}}]", "n0")[1:])
	recreated := func(replicas int) []string {
		return []string{kubeApp("Deployment", "web", replicas, kubeCPU("1"), "strategy: {type: Recreate}")}
	}
	shy := strings.Replace(kubeAffinity("podAntiAffinity", "db"), "topologyKey", "namespaceSelector: {matchLabels: {team: a}}, topologyKey", 1)
	runKubeCases(t, map[string]kubeCase{
		"an unknown kind with pods": {one, []string{kubeObject("argoproj.io/v1alpha1", "Rollout", "name: r", "template: {spec: {"+kubeCPU("9")+"}}")}, "incomplete not-modelled?", ""},
		"an unknown kind without":   {one, kubeWeb(1, kubeCPU("1"), kubeObject("example.com/v1", "Widget", "name: w", "size: 9")), "pass", ""},

		"an autoscaler's least":      {one, kubeWeb(1, kubeCPU("1"), hpa("5")), kubeShort, ""},
		"an autoscaler's that fits":  {one, kubeWeb(1, kubeCPU("1"), hpa("4")), "pass", ""},
		"an injected proxy":          {meshed, recreated(3), kubeShort, "Use 2 replicas"},
		"a CronJob beside the rest":  {one, kubeWeb(1, kubeCPU("3"), kubeCronJob("c", kubeCPU("2"))), kubeShort, ""},
		"a Pending pod may go first": {append(one, "pods {metadata: {name: p}, spec: {"+kubeCPU("3")+"}}"), kubeWeb(1, kubeCPU("2")), kubeUnsure, ""},
		"a Pending pod too large":    {append(one, "pods {metadata: {name: p}, spec: {"+kubeCPU("9")+"}}"), kubeWeb(1, kubeCPU("2")), "pass", ""},
		"a node that gets a taint":   {one, kubeWeb(1, kubeCPU("1"), kubeObject("v1", "Node", "name: n0", "taints: [{key: k, effect: NoSchedule}]")), kubeShort, ""},
		"anti-affinity to namespaces that are denied": {slices.Concat(one, kubeRunning(shy+kubeCPU("1"), "n0"), []string{"namespaces"}),
			[]string{kubeApp("Deployment", "db", 1, kubeCPU("1"))}, kubeUnsure, ""},

		"no such namespace":     {one, inShop, "incomplete not-found?", ""},
		"a namespace beside it": {one, append(inShop, kubeObject("v1", "Namespace", "name: shop", "")), "pass", ""},
		"a namespace that goes": {append(one, `namespaces {metadata: {name: shop, deletionTimestamp: "2026-01-01T00:00:00Z"}}`), inShop, "fail not-found:1", ""},

		"a pod's maximum wants a limit": {limits("{type: Pod, max: {memory: 1Gi}}"), kubeWeb(1, kubeCPU("1")), "fail quota-exceeded:1", ""},
		"a pod's minimum":               {limits("{type: Pod, min: {memory: 1Gi}}"), kubeWeb(1, kubeCPU("1")), "fail quota-exceeded:1", ""},
		"a ratio wants a limit":         {limits("{type: Container, maxLimitRequestRatio: {cpu: 2}}"), kubeWeb(1, kubeCPU("1")), "fail quota-exceeded:1", ""},
		"no load balancer left":         {slices.Concat(one, kubeQuota("services.loadbalancers: 0", "")), kubeWeb(1, kubeCPU("1"), balancer), "incomplete quota-exceeded?", ""},
		"a load balancer left":          {slices.Concat(one, kubeQuota("services.loadbalancers: 1", "")), kubeWeb(1, kubeCPU("1"), balancer), "pass", ""},
		"no Secret left": {slices.Concat(one, kubeQuota("secrets: 1", "secrets: 1")),
			kubeWeb(1, kubeCPU("1"), kubeObject("v1", "Secret", "name: s", "")), "incomplete quota-exceeded?", ""},
		"no ReplicaSet left": {slices.Concat(one, kubeQuota("count/replicasets.apps: 1", "count/replicasets.apps: 1")), kubeWeb(1, kubeCPU("1")), "fail quota-exceeded:1", ""},
		"the quota of the default priority": {append(one, "priorityclasses {metadata: {name: usual}, globalDefault: true}",
			"resourcequotas/default {metadata: {name: q, namespace: default}, spec: {hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [usual]}]}}}"),
			kubeWeb(1, kubeCPU("1")), "fail quota-exceeded:1", ""},
	})
}

func TestKubeGuessesNeverFail(t *testing.T) {
	one := kubeNodes("a")
	full := slices.Concat(one, kubeRunning(kubeCPU("4"), "n0"))
	db := []string{kubeApp("Deployment", "db", 1, kubeCPU("1"))}
	hook := func(when string) string {
		return kubeObject("v1", "Pod", "name: p, annotations: {helm.sh/hook: "+when+"}", kubeCPU("9"))
	}
	running := "pods {metadata: {name: j-1, namespace: default, ownerReferences: [{kind: Job, name: j}]}, spec: {nodeName: n0, " + kubeCPU("2") + "}}"
	runKubeCases(t, map[string]kubeCase{
		"a chart's test is not installed":  {one, kubeWeb(1, kubeCPU("1"), hook("test")), "pass", ""},
		"a chart's hook is":                {one, []string{hook("pre-install")}, kubeShort, ""},
		"a Job may end first":              {one, kubeWeb(1, kubeCPU("3"), kubeJob("j", kubeCPU("3"))), kubeUnsure, ""},
		"a Job that fits nowhere":          {one, kubeWeb(1, kubeCPU("3"), kubeJob("j", kubeCPU("5"))), kubeShort, ""},
		"a CronJob follows the plan's pod": {one, kubeWeb(1, kubeCPU("1"), kubeCronJob("c", kubeAffinity("podAffinity", "web")+kubeCPU("1"))), "pass", ""},
		"CronJobs take turns at a quota": {slices.Concat(one, kubeQuota("cpu: 3", "")),
			[]string{kubeCronJob("a", kubeCPU("2")), kubeCronJob("b", kubeCPU("2"))}, "incomplete quota-exceeded?", ""},
		"a CronJob over a quota":                   {slices.Concat(one, kubeQuota("cpu: 1", "")), []string{kubeCronJob("a", kubeCPU("2"))}, "fail quota-exceeded:1", ""},
		"a running Job holds the quota":            {slices.Concat(one, kubeQuota("cpu: 2", "cpu: 2"), []string{running}), db, "incomplete quota-exceeded?", ""},
		"the default priority is not seen":         {append(full, "priorityclasses"), db, kubeUnsure, ""},
		"a workload that is not judged may shrink": {full, kubeWeb(1, "schedulerName: mine, "+kubeCPU("1"), db...), "incomplete not-modelled? pod-unschedulable?", ""},
		"its pods may be the ones to follow": {one, kubeWeb(1, "schedulerName: mine, "+kubeCPU("1"),
			kubeApp("Deployment", "db", 1, kubeAffinity("podAffinity", "web")+kubeCPU("1"))), "incomplete not-modelled? pod-unschedulable?", ""},
		"an autoscaler among the objects": {one, kubeWeb(1, kubeCPU("9"), kubeApp("Deployment", "karpenter", 1, kubeCPU("1"))), kubeUnsure, ""},
		"a node that gets its label": {one, kubeWeb(1, "nodeSelector: {since: 2026-01-01}, "+kubeCPU("1"),
			kubeObject("v1", "Node", `name: n0, labels: {since: "2026-01-01"}`, "")), "pass", ""},
	})
}

func TestKubeClaimChanges(t *testing.T) {
	claim := func(size, access string) []string {
		return []string{kubeObject("v1", "PersistentVolumeClaim", "name: data", "accessModes: ["+access+"], storageClassName: disk, resources: {requests: {storage: "+size+"}}")}
	}
	class := func(more string) []string {
		return []string{"storageclasses {metadata: {name: disk}, provisioner: pd.csi.storage.gke.io, " + more + "}", "csidrivers {metadata: {name: pd.csi.storage.gke.io}}"}
	}
	bound := func(metadata string) []string {
		return []string{
			"persistentvolumeclaims/default {metadata: {name: data, namespace: default, " + metadata + "}, spec: {storageClassName: disk, volumeName: v, resources: {requests: {storage: 1Gi}}}, status: {phase: Bound}}",
			"persistentvolumes {metadata: {name: v}, spec: {claimRef: {namespace: default, name: data}}, status: {phase: Bound}}",
		}
	}
	const once = "ReadWriteOnce"
	limited := append(class(""), "limitranges/default {spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 2Gi}}]}}")
	runKubeCases(t, map[string]kubeCase{
		"growth that the class allows":  {slices.Concat(class("allowVolumeExpansion: true"), bound("")), claim("2Gi", once), "pass", ""},
		"growth that it does not":       {slices.Concat(class(""), bound("")), claim("2Gi", once), "fail volume-not-available:1", ""},
		"a claim that is being deleted": {slices.Concat(class(""), bound(`deletionTimestamp: "2026-01-01T00:00:00Z"`)), claim("1Gi", once), "fail claim-unbound:1", ""},
		"a volume that was not seen":    {slices.Concat(class(""), bound("")[:1]), claim("1Gi", once), "incomplete claim-unbound?", ""},
		"within a LimitRange":           {limited, claim("2Gi", once), "pass", ""},
		"above a LimitRange":            {limited, claim("3Gi", once), "fail quota-exceeded:1", ""},
		"a disk for many writers":       {class(""), claim("1Gi", "ReadWriteMany"), "fail claim-unbound:1", ""},
	})
}

func TestKubeDiskStates(t *testing.T) {
	const handle = "projects/p/zones/z-1-a/disks/d"
	judge := func(t *testing.T, driver, volume string, into *cloud.Snapshot, want string) {
		t.Helper()
		p := kubeYAML(t,
			kubeObject("v1", "PersistentVolume", "name: v", "accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: "+driver+", "+volume+"}"),
			kubeObject("v1", "PersistentVolumeClaim", "name: data", "accessModes: [ReadWriteOnce], volumeName: v, resources: {requests: {storage: 1Gi}}"),
			kubeObject("v1", "Pod", "name: p", kubeCPU("1")+", volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"))
		into.Kubernetes = kubeCluster(t, p, append(kubeNodes("z-1-a"), "csinodes {metadata: {name: n0}, spec: {drivers: [{name: other, nodeID: own-server}]}}")).Kubernetes
		kubeExpect(t, check(t, into, p), want, "")
	}
	const broken, unsure = "fail volume-not-available:1", "incomplete volume-not-available?"
	heldBy := func(machine, mode string) *cloud.GCEDisk {
		return &cloud.GCEDisk{Status: "READY", Users: []cloud.GCEDiskUser{{Instance: "projects/p/zones/z-1-a/instances/" + machine, Mode: mode}}}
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
			judge(t, "pd.csi.storage.gke.io", "volumeHandle: "+handle+", "+c.volume, &cloud.Snapshot{GCE: []*cloud.GCE{read}}, c.want)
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
		"multiattach":   {cloud.Volume{ID: "d", Status: "in-use", Servers: []string{"other"}, Multiattach: true}, "pass"},
	} {
		t.Run("Cinder "+name, func(t *testing.T) {
			read := &cloud.OpenStack{Selectors: []cloud.OpenStackSelector{{}}, Volumes: cloud.Known([]cloud.Volume{c.volume})}
			judge(t, "cinder.csi.openstack.org", "volumeHandle: d", &cloud.Snapshot{OpenStack: []*cloud.OpenStack{read}}, c.want)
		})
	}
}

func TestKubeYAMLGetsNoAdviceOnBatches(t *testing.T) {
	p := kubeYAML(t, kubeWeb(5, kubeCPU("1"))...)
	result := check(t, kubeCluster(t, p, kubeNodes("a")), p)
	if kubeExpect(t, result, kubeShort, "Use 4 replicas"); len(result.Advice) > 0 {
		t.Errorf("advice = %q", result.Advice)
	}
}
