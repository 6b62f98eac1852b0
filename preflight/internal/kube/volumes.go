package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model"
)

// The drivers whose disks tffit knows more of.
const (
	ebsDriver    = "ebs.csi.aws.com"
	gceDriver    = "pd.csi.storage.gke.io"
	cinderDriver = "cinder.csi.openstack.org"
	azureDriver  = "disk.csi.azure.com"
)

// migrated maps the old built-in provisioners to the drivers that do their work.
var migrated = map[string]string{
	"kubernetes.io/aws-ebs": ebsDriver, "kubernetes.io/gce-pd": gceDriver,
	"kubernetes.io/cinder": cinderDriver, "kubernetes.io/azure-disk": azureDriver,
}

func zonalDisk(driver string) bool {
	return driver == ebsDriver || driver == gceDriver || driver == cinderDriver || driver == azureDriver
}

// A volume is a PersistentVolume, a disk that a pod names, or what a
// provisioner will make.
type volume struct {
	*corev1.PersistentVolume
	driver, handle string
	// attaches means that it is attached to a node before it is mounted.
	attaches, readOnly bool
	provisioned        bool
	takenBy            *claim
	// diskZones are where the cloud says that the disk is.
	diskZones []string
}

func (v *volume) size() int64 { return amountOf("storage", v.Spec.Capacity[corev1.ResourceStorage]) }

func (t *target) newVolume(pv *corev1.PersistentVolume) *volume {
	v := &volume{PersistentVolume: pv}
	switch source := pv.Spec.PersistentVolumeSource; {
	case source.CSI != nil:
		v.driver, v.handle, v.readOnly = source.CSI.Driver, source.CSI.VolumeHandle, source.CSI.ReadOnly
	case source.AWSElasticBlockStore != nil:
		// The id may be written as aws://ZONE/ID.
		volumeID := source.AWSElasticBlockStore.VolumeID
		v.driver, v.handle = ebsDriver, volumeID[strings.LastIndex(volumeID, "/")+1:]
	case source.GCEPersistentDisk != nil:
		v.driver, v.handle, v.readOnly = gceDriver, source.GCEPersistentDisk.PDName, source.GCEPersistentDisk.ReadOnly
	case source.Cinder != nil:
		v.driver, v.handle = cinderDriver, source.Cinder.VolumeID
	}
	driver := named(eventual[*storagev1.CSIDriver](t, "CSIDriver", ""), v.driver)
	if driver != nil {
		v.attaches = ptr.Deref(driver.Spec.AttachRequired, true)
	} else {
		// A provisioner with no CSIDriver may not be a CSI driver at all.
		v.attaches = zonalDisk(v.driver) || t.Lists["csidrivers"].OK() && (v.handle != "" || t.runsOnNodes(v.driver))
	}
	return v
}

func (t *target) runsOnNodes(driver string) bool {
	return slices.ContainsFunc(live[*storagev1.CSINode](t, "csinodes"), func(n *storagev1.CSINode) bool { return driverOn(n, driver) != nil })
}

func (t *target) readVolumes() {
	t.volumeOfClaim, t.inline = map[id]*volume{}, map[string]*volume{}
	existing := map[string]*corev1.PersistentVolume{}
	for _, pv := range live[*corev1.PersistentVolume](t, "persistentvolumes") {
		existing[pv.Name] = pv
	}
	for _, pv := range eventual[*corev1.PersistentVolume](t, "PersistentVolume", "") {
		if old := existing[pv.Name]; old != nil && old != pv && t.removed[t.owners[pv].id()] == nil {
			pv.Spec.ClaimRef, pv.Status = cmp.Or(pv.Spec.ClaimRef, old.Spec.ClaimRef), old.Status
		}
		v := t.newVolume(pv)
		if t.volumes = append(t.volumes, v); pv.Spec.ClaimRef != nil && pv.Status.Phase == corev1.VolumeBound {
			t.volumeOfClaim[claimRefOf(pv)] = v
		}
	}
	slices.SortStableFunc(t.volumes, func(a, b *volume) int { return cmp.Compare(a.size(), b.size()) })
}

func claimRefOf(pv *corev1.PersistentVolume) id {
	return id{"PersistentVolumeClaim", pv.Spec.ClaimRef.Namespace, pv.Spec.ClaimRef.Name}
}

// inlineVolume returns the cloud disk that a pod names by itself, or nil.
func (t *target) inlineVolume(source corev1.Volume) *volume {
	if source.AWSElasticBlockStore == nil && source.GCEPersistentDisk == nil {
		return nil
	}
	pv := &corev1.PersistentVolume{}
	pv.Spec.AWSElasticBlockStore, pv.Spec.GCEPersistentDisk = source.AWSElasticBlockStore, source.GCEPersistentDisk
	v := t.newVolume(pv)
	if pv.Name = v.handle; v.handle == unknownText {
		return nil
	}
	if v.readOnly {
		pv.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadOnlyMany}
	}
	if t.inline[v.handle] == nil {
		t.inline[v.handle] = v
	}
	return t.inline[v.handle]
}

// volumesOf returns those of a pod that exists.
func (t *target) volumesOf(pod *corev1.Pod) (volumes []*volume) {
	for _, source := range pod.Spec.Volumes {
		v, name := t.inlineVolume(source), pod.Name+"-"+source.Name
		if source.PersistentVolumeClaim != nil {
			name = source.PersistentVolumeClaim.ClaimName
		}
		if source.PersistentVolumeClaim != nil || source.Ephemeral != nil {
			v = t.volumeOfClaim[id{"PersistentVolumeClaim", pod.Namespace, name}]
		}
		if v != nil {
			volumes = append(volumes, v)
		}
	}
	return volumes
}

// mismatch says, as a predicate, why the volume cannot serve the claim, or "".
func (v *volume) mismatch(c *claim) string {
	ref, class := v.Spec.ClaimRef, cmp.Or(v.Annotations[corev1.BetaStorageClassAnnotation], v.Spec.StorageClassName)
	reserved := ref != nil && claimRefOf(v.PersistentVolume) == c.id()
	wanted := classNameOf(c.PersistentVolumeClaim)
	if c.class != nil {
		wanted = c.class.Name
	}
	mode := func(mode *corev1.PersistentVolumeMode) corev1.PersistentVolumeMode {
		return ptr.Deref(mode, corev1.PersistentVolumeFilesystem)
	}
	switch {
	case class != wanted && !reserved:
		return fmt.Sprintf("is of class %q, not %q", class, wanted)
	case v.Status.Phase == corev1.VolumeReleased || v.Status.Phase == corev1.VolumeFailed:
		return "is " + string(v.Status.Phase) + " and still has its claimRef"
	case v.takenBy != nil || ref != nil && (!reserved || c.isNew && v.Status.Phase == corev1.VolumeBound):
		return "belongs to another claim"
	case v.DeletionTimestamp != nil:
		return "is being deleted"
	case v.size() < sizeOf(c.PersistentVolumeClaim):
		return "holds only " + model.Amount(v.size(), "bytes")
	case mode(v.Spec.VolumeMode) != mode(c.Spec.VolumeMode):
		return "has another volumeMode"
	}
	for _, access := range c.Spec.AccessModes {
		if !slices.Contains(v.Spec.AccessModes, access) {
			return "does not offer " + string(access)
		}
	}
	if c.Spec.Selector != nil && c.Spec.VolumeName == "" && !reserved && !selectorOf(c.Spec.Selector).Matches(labels.Set(v.Labels)) {
		return "does not match the selector"
	}
	return ""
}

func selectorOf(selector *metav1.LabelSelector) labels.Selector {
	if converted, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		return converted
	}
	return labels.Nothing()
}

// reaches reports whether a pod on the node can use the volume.
func (v *volume) reaches(n *node, hopeful bool) bool {
	if affinity := v.Spec.NodeAffinity; affinity != nil && affinity.Required != nil && !n.matches(affinity.Required, hopeful) {
		return false
	}
	zones := v.diskZones
	if label := zoneIn(v.Labels); label != "" && len(zones) == 0 {
		zones = strings.Split(label, "__")
	}
	if len(zones) > 0 && zoneIn(n.Labels) == "" {
		// A node that exists has no zone at all, and a new one has some zone.
		return hopeful || !n.mayHave(corev1.LabelTopologyZone, true)
	}
	return len(zones) == 0 || slices.Contains(zones, zoneIn(n.Labels))
}

func zoneIn(labels map[string]string) string {
	return cmp.Or(labels[corev1.LabelTopologyZone], labels[corev1.LabelFailureDomainBetaZone])
}

// whereabouts says, as a predicate, where a volume can be used, or "" if anywhere.
func (v *volume) whereabouts() string {
	var places []string
	if len(v.diskZones) > 0 {
		places = append(places, "is a disk in "+strings.Join(v.diskZones, " and "))
	} else if zone := zoneIn(v.Labels); zone != "" {
		places = append(places, "is in "+zone)
	}
	if affinity := v.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		var terms []string
		for _, term := range affinity.Required.NodeSelectorTerms {
			for _, e := range term.MatchExpressions {
				terms = append(terms, fmt.Sprintf("%s %s %s", e.Key, strings.ToLower(string(e.Operator)), model.List(e.Values)))
			}
		}
		places = append(places, "needs a node with "+model.List(terms))
	}
	return strings.Join(places, " and ")
}
