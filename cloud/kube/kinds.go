package kube

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/internal/podtemplate"
)

// A kind is a resource that can be listed, with the fields that a snapshot keeps.
// Whatever is not named here is dropped, so no secret is kept by oversight.
type kind struct {
	api  string
	keep fields
}

// fields names the parts of an object to keep. Nil keeps a part whole.
type fields map[string]fields

func keep(names string) fields {
	kept := fields{}
	for name := range strings.FieldsSeq(names) {
		kept[name] = nil
	}
	return kept
}

func (f fields) and(name string, parts fields) fields {
	f[name] = parts
	return f
}

func named() fields { return keep("name namespace labels deletionTimestamp") }

func object(spec, status fields) fields {
	kept := fields{"metadata": named(), "spec": spec}
	if status != nil {
		kept["status"] = status
	}
	return kept
}

func annotated(kept fields, annotations string) fields {
	return kept.and("metadata", named().and("annotations", keep(annotations)))
}

const (
	coreAPI    = "/api/v1"
	appsAPI    = "/apis/apps/v1"
	storageAPI = "/apis/storage.k8s.io/v1"
	disks      = "awsElasticBlockStore gcePersistentDisk"
	betaClass  = "volume.beta.kubernetes.io/storage-class"
)

var (
	container = keep("name resources restartPolicy").and("ports", keep("containerPort hostPort hostIP protocol")).
			and("volumeMounts", keep("name subPath readOnly"))
	claimSpec = keep("accessModes resources selector storageClassName volumeMode volumeName")
	podSpec   = keep(`nodeName nodeSelector affinity tolerations topologySpreadConstraints hostNetwork overhead resources
		priority priorityClassName runtimeClassName activeDeadlineSeconds`).and("containers", container).and("initContainers", container).
		and("volumes", keep("name persistentVolumeClaim hostPath "+disks).and("ephemeral", fields{"volumeClaimTemplate": {"spec": claimSpec}}))
	workload = object(keep("replicas").and("template", annotated(fields{"spec": podSpec}, podtemplate.Annotation)),
		keep("replicas currentNumberScheduled"))
)

var kinds = map[string]kind{
	"nodes":      {coreAPI, object(keep("taints unschedulable providerID"), keep("allocatable"))},
	"namespaces": {coreAPI, fields{"metadata": named()}},
	"pods": {coreAPI, object(podSpec, keep("phase")).
		and("metadata", named().and("ownerReferences", keep("kind name")))},
	"limitranges":            {coreAPI, object(nil, nil)},
	"resourcequotas":         {coreAPI, object(nil, keep("used"))},
	"replicationcontrollers": {coreAPI, workload},
	"persistentvolumeclaims": {coreAPI, annotated(object(claimSpec, keep("phase")), betaClass)},
	"persistentvolumes": {coreAPI, annotated(object(
		keep("accessModes capacity nodeAffinity storageClassName volumeMode "+disks).and("claimRef", keep("name namespace")).
			and("csi", keep("driver volumeHandle readOnly")).and("cinder", keep("volumeID")),
		keep("phase")), betaClass)},
	"deployments":  {appsAPI, workload},
	"statefulsets": {appsAPI, workload},
	"daemonsets":   {appsAPI, workload},
	"replicasets":  {appsAPI, workload},
	"jobs":         {"/apis/batch/v1", fields{"metadata": named()}},
	"storageclasses": {storageAPI, annotated(keep("provisioner volumeBindingMode allowedTopologies allowVolumeExpansion"),
		"storageclass.kubernetes.io/is-default-class storageclass.beta.kubernetes.io/is-default-class")},
	"csinodes":        {storageAPI, object(fields{"drivers": keep("name nodeID allocatable")}, nil)},
	"csidrivers":      {storageAPI, object(keep("attachRequired"), nil)},
	"priorityclasses": {"/apis/scheduling.k8s.io/v1", keep("value globalDefault preemptionPolicy").and("metadata", named())},
	"runtimeclasses":  {"/apis/node.k8s.io/v1", keep("overhead scheduling").and("metadata", named())},
}

// cut returns what a snapshot keeps of an object.
func (k kind) cut(item map[string]any) any {
	spec, _ := item["spec"].(map[string]any)
	if template, ok := spec["template"].(map[string]any); ok {
		var typed corev1.PodTemplateSpec
		if encoded, err := json.Marshal(template); err == nil && json.Unmarshal(encoded, &typed) == nil {
			template["metadata"] = map[string]any{
				"labels": typed.Labels, "annotations": map[string]any{podtemplate.Annotation: podtemplate.Digest(&typed)},
			}
		}
	}
	return k.keep.of(item)
}

func (f fields) of(value any) any {
	if f == nil {
		return value
	}
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = f.of(value[i])
		}
	case map[string]any:
		for name := range value {
			if parts, kept := f[name]; kept {
				value[name] = parts.of(value[name])
			} else {
				delete(value, name)
			}
		}
	}
	return value
}
