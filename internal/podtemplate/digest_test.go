package podtemplate_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/internal/podtemplate"
)

func TestDigestSeesChangesAndNotDefaults(t *testing.T) {
	written := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}}}
	stored, changed := written.DeepCopy(), written.DeepCopy()
	stored.Spec.DNSPolicy, stored.Spec.SecurityContext = corev1.DNSClusterFirst, &corev1.PodSecurityContext{}
	stored.Spec.Containers[0].ImagePullPolicy = corev1.PullIfNotPresent
	changed.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "MODE", Value: "fast"}}
	if podtemplate.Digest(written) != podtemplate.Digest(stored) {
		t.Error("the API server's defaults change the digest")
	}
	if podtemplate.Digest(written) == podtemplate.Digest(changed) {
		t.Error("a new variable leaves the digest as it was")
	}
}
