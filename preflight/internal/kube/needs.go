package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

func needs(apply *model.Apply, known *cloud.Snapshot, query *cloud.Query) {
	all := deliveries(apply)
	if !slices.ContainsFunc(all, (*delivery).demands) {
		return
	}
	for _, d := range all {
		if d.planned != nil || len(d.objects)+len(d.bystanders) == 0 {
			continue
		}
		asked := d.query
		for _, o := range d.objects {
			asked.Lists = append(asked.Lists, listsFor(o)...)
			asked.Names = append(asked.Names, namesIn(o)...)
		}
		slices.Sort(asked.Lists)
		slices.Sort(asked.Names)
		asked.Lists, asked.Names = slices.Compact(asked.Lists), slices.Compact(asked.Names)
		query.Kubernetes = append(query.Kubernetes, asked)
	}
	// Which disks matter shows only once the claims have been read.
	for _, t := range targets(&model.Check{Apply: apply, Snapshot: known, Brief: true}, nil) {
		if t.reachable() {
			t.readWorkloads()
			t.readClaims()
			t.askForDisks(query)
		}
	}
}

func listsFor(o *object) (lists []string) {
	k, in := kinds[o.kind], "/"+o.typed.GetNamespace()
	if k.role < makesClaim || slices.Contains(o.unknown, "metadata.namespace") {
		return nil
	}
	lists = []string{"nodes", "pods", "namespaces", "resourcequotas" + in, "limitranges" + in}
	template := templateOf(o.typed)
	if template == nil || len(claimTemplatesOf(o.typed)) > 0 || slices.ContainsFunc(template.Spec.Volumes, needsStorage) {
		lists = append(lists, "persistentvolumeclaims"+in, "persistentvolumes", "storageclasses", "csinodes", "csidrivers")
	}
	if template == nil {
		return lists
	}
	lists = append(lists, "daemonsets", "priorityclasses")
	if key := liveListOf(o.id()); key != "" {
		lists = append(lists, key)
	}
	if template.Spec.RuntimeClassName != nil {
		lists = append(lists, "runtimeclasses")
	}
	return lists
}

// namesIn returns the cluster-wide objects that an object refers to.
func namesIn(o *object) (names []string) {
	claims := claimTemplatesOf(o.typed)
	if c, is := o.typed.(*corev1.PersistentVolumeClaim); is {
		claims = append(claims, *c)
	}
	for _, c := range claims {
		names = append(names, "storageclasses/"+classNameOf(&c), "persistentvolumes/"+c.Spec.VolumeName)
	}
	if template := templateOf(o.typed); template != nil {
		names = append(names, "runtimeclasses/"+ptr.Deref(template.Spec.RuntimeClassName, ""))
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/") })
}

// liveListOf names the list that holds a workload if it exists already.
func liveListOf(workload id) string {
	switch workload.kind {
	case "CronJob":
		return ""
	case "Pod", "DaemonSet":
		return kinds[workload.kind].list
	}
	return kinds[workload.kind].list + "/" + workload.namespace
}

func needsStorage(v corev1.Volume) bool {
	return v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.AWSElasticBlockStore != nil || v.GCEPersistentDisk != nil
}
