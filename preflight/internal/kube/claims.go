package kube

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model"
)

// storage is the part of a target that deals with claims and volumes.
type storage struct {
	// claims holds those that the plan applies or mounts.
	claims     []*claim
	claimsByID map[id]*claim
	// volumes are sorted by size, and volumeOfClaim has those that are bound now.
	volumes       []*volume
	volumeOfClaim map[id]*volume
	inline        map[string]*volume
}

// A claim is a PersistentVolumeClaim, with the volume that it has or will get.
type claim struct {
	*corev1.PersistentVolumeClaim
	// by is the object that applies it, or else the first that mounts it.
	by *object
	// madeFor is the workload whose template makes it, or nil.
	madeFor *workload
	users   []*workload
	// pods counts the replicas that mount it.
	pods  int
	isNew bool
	// growth is what it adds to a quota's use.
	growth amounts
	// requested is the size that the plan asks for.
	requested resource.Quantity
	class     *storagev1.StorageClass

	// volume is nil unless it is bound, will be bound at once, or will be provisioned.
	volume *volume
	// candidates are the volumes among which its first pod will choose.
	candidates []*volume
	// unbound says why it will not bind, and doubt why that cannot be told.
	unbound, doubt string
	fix            string
}

func (c *claim) id() id { return id{"PersistentVolumeClaim", c.Namespace, c.Name} }

func (c *claim) waitsForPod() bool {
	return c.class != nil && c.Spec.VolumeName == "" &&
		ptr.Deref(c.class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

func sizeOf(c *corev1.PersistentVolumeClaim) int64 {
	return amountOf("storage", c.Spec.Resources.Requests[corev1.ResourceStorage])
}

func classNameOf(c *corev1.PersistentVolumeClaim) string {
	return cmp.Or(c.Annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(c.Spec.StorageClassName, ""))
}

func (t *target) readClaims() {
	t.claimsByID = map[id]*claim{}
	t.readVolumes()
	for _, o := range t.objects {
		if spec, is := o.typed.(*corev1.PersistentVolumeClaim); is && !o.gone && o.sound() && t.storageReadable(o) {
			t.claimFor(o, spec.Name, spec)
		}
	}
	for _, w := range t.workloads {
		if len(claimTemplatesOf(w.typed)) == 0 && !slices.ContainsFunc(w.pod.Spec.Volumes, needsStorage) || !t.storageReadable(w.object) {
			continue
		}
		for replica := range w.replicas {
			w.mounts = append(w.mounts, t.mount(w, replica))
		}
	}
	// A claim that names its volume gets it before the others choose.
	for _, namesVolume := range []bool{true, false} {
		for _, c := range t.claims {
			if c.volume == nil && c.unbound == "" && c.doubt == "" && (c.Spec.VolumeName != "") == namesVolume {
				t.bind(c)
			}
		}
	}
	for _, c := range t.claims {
		c.candidates = slices.DeleteFunc(c.candidates, func(v *volume) bool { return v.takenBy != nil })
	}
}

func (t *target) storageReadable(o *object) bool {
	return t.readable(model.ClaimUnbound, o.Instance, "persistentvolumeclaims/"+o.typed.GetNamespace(), "persistentvolumes", "storageclasses")
}

// mount returns the claims of one replica.
func (t *target) mount(w *workload, replica int) (claims []*claim) {
	podName := fmt.Sprintf("%s-%d", w.typed.GetName(), w.firstOrdinal()+replica)
	own := func(name string, spec *corev1.PersistentVolumeClaim) {
		c := t.claimFor(w.object, name, spec)
		c.madeFor, claims = w, append(claims, c)
	}
	templates := claimTemplatesOf(w.typed)
	for i := range templates {
		own(templates[i].Name+"-"+podName, &templates[i])
	}
	for _, v := range w.pod.Spec.Volumes {
		switch {
		case slices.ContainsFunc(templates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == v.Name }):
		case v.PersistentVolumeClaim != nil:
			claims = append(claims, t.claimFor(w.object, v.PersistentVolumeClaim.ClaimName, nil))
		case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
			// The pods that stay have theirs already.
			if w.rolls || replica >= len(w.pods) {
				own(podName+"-"+v.Name, &corev1.PersistentVolumeClaim{Spec: v.Ephemeral.VolumeClaimTemplate.Spec})
			}
		case t.inlineVolume(v) != nil:
			claims = append(claims, t.inlineClaim(w, t.inlineVolume(v)))
		}
	}
	var distinct []*claim
	for _, c := range claims {
		if slices.Contains(distinct, c) {
			continue
		}
		if c.pods++; w.kind == "DaemonSet" && c.madeFor == nil {
			c.pods += len(live[*corev1.Node](t, "nodes"))
		}
		if distinct = append(distinct, c); !slices.Contains(c.users, w) {
			c.users = append(c.users, w)
		}
	}
	return distinct
}

// inlineClaim stands for a disk that a pod names by itself.
func (t *target) inlineClaim(w *workload, v *volume) *claim {
	key := id{"disk", "", v.Name}
	if t.claimsByID[key] == nil {
		c := &claim{PersistentVolumeClaim: &corev1.PersistentVolumeClaim{ObjectMeta: v.ObjectMeta}, by: w.object, volume: v}
		t.claimsByID[key], t.claims = c, append(t.claims, c)
	}
	return t.claimsByID[key]
}

// claimFor returns the claim of this name. If there is none yet, it is made from
// spec, unless that is nil.
func (t *target) claimFor(by *object, name string, spec *corev1.PersistentVolumeClaim) *claim {
	key := id{"PersistentVolumeClaim", by.typed.GetNamespace(), name}
	if known := t.claimsByID[key]; known != nil {
		return known
	}
	c := &claim{PersistentVolumeClaim: cmp.Or(spec, &corev1.PersistentVolumeClaim{}).DeepCopy(), by: by}
	c.Namespace, c.Name, t.claimsByID[key], t.claims = key.namespace, key.name, c, append(t.claims, c)
	c.requested = c.Spec.Resources.Requests[corev1.ResourceStorage]
	existing := named(live[*corev1.PersistentVolumeClaim](t, "persistentvolumeclaims/"+key.namespace), name)
	switch {
	case t.applied[key] != nil && !t.applied[key].sound():
		c.doubt = "is not wholly known before the apply"
	case existing != nil && existing.DeletionTimestamp != nil && t.removed[key] == nil:
		c.unbound, c.fix = "It is being deleted.", "Wait until it is gone, and create it again."
	case existing != nil && t.removed[key] == nil:
		if by.kind == key.kind && sizeOf(spec) > sizeOf(existing) {
			c.growth = claimUse(spec, classNameOf(existing))
			c.growth.add(claimUse(existing, classNameOf(existing)), -1)
		}
		c.PersistentVolumeClaim = existing
		if c.class = t.classOf(existing); existing.Status.Phase == corev1.ClaimBound {
			if c.volume = t.volumeOfClaim[key]; c.volume == nil && t.removed[id{"PersistentVolume", "", existing.Spec.VolumeName}] == nil {
				c.doubt = "is bound, but to a volume that was not seen"
			}
		}
	case spec == nil:
		c.unbound, c.fix = "Neither the cluster nor the plan has it.", "Create the claim, or correct claimName."
		t.doubtMissing(c, "does not exist")
	default:
		c.isNew, c.class = true, t.classOf(spec)
		c.growth = claimUse(spec, cmp.Or(c.class, &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: classNameOf(spec)}}).Name)
	}
	return c
}

// doubtMissing turns a failure into a doubt if something unseen could cure it.
func (t *target) doubtMissing(c *claim, problem string) {
	if doubt := t.mayBring("PersistentVolumeClaim", "StorageClass"); doubt != "" {
		c.unbound, c.doubt = "", problem+", but "+doubt
	}
}

func leavesClassOpen(c *corev1.PersistentVolumeClaim) bool {
	return c.Spec.StorageClassName == nil && classNameOf(c) == ""
}

// classOf returns the claim's class, or the default one, or nil.
func (t *target) classOf(c *corev1.PersistentVolumeClaim) (class *storagev1.StorageClass) {
	classes := eventual[*storagev1.StorageClass](t, "StorageClass", "")
	if !leavesClassOpen(c) {
		return named(classes, classNameOf(c))
	}
	for _, candidate := range classes {
		if candidate.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			candidate.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true" {
			class = candidate
		}
	}
	return class
}
