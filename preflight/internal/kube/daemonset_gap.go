package kube

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model"
)

var daemonSetGap = model.Rule{Name: model.DaemonSetGap, Doc: `
A DaemonSet that can write to a host directory is taken to prepare it, and what
lies below. A pod that mounts such a path without creating it needs that
DaemonSet on its node. If the pod tolerates a taint that the DaemonSet does not,
it lands where nothing was prepared, while the DaemonSet reports itself rolled
out and the apply succeeds. Paths that every node has, such as /var/log, do not
count. It is a fail if every replay of the scheduler puts a pod there, and a risk
if it only might.`}

// A gap is a host path that a pod needs, and that some nodes will lack.
type gap struct {
	path   string
	daemon *daemon
	// bySubPath means that the path is a subPath, which fails in another way.
	bySubPath bool
	// bare is by bin.
	bare []bool
}

var (
	// Every node has the roots themselves, and the system fills the trees.
	systemRoots = set("/ /home /opt /run /tmp /var /var/lib /var/run")
	systemTrees = strings.Fields(`/bin /boot /dev /etc /lib /lib64 /proc /run/containerd /run/udev /run/xtables.lock /sbin /sys /usr
		/var/lib/containerd /var/lib/docker /var/lib/kubelet /var/log /var/run/docker.sock`)
)

func within(inner, outer string) bool { return inner == outer || strings.HasPrefix(inner, outer+"/") }

// A hostMount is a pod's use of a path on its node.
type hostMount struct {
	path                       string
	creates, writes, bySubPath bool
	// demands means that the kubelet refuses the pod if the path is missing.
	demands bool
}

func hostMountsOf(pod *corev1.Pod) (mounts []hostMount) {
	for _, v := range pod.Spec.Volumes {
		if v.HostPath == nil {
			continue
		}
		kind := ptr.Deref(v.HostPath.Type, "")
		whole := hostMount{path: path.Clean(v.HostPath.Path), creates: strings.HasSuffix(string(kind), "OrCreate")}
		whole.demands, whole.writes = kind != "" && !whole.creates, whole.creates
		for _, container := range containersOf(pod) {
			for _, m := range container.VolumeMounts {
				if m.Name == v.Name {
					whole.writes, whole.bySubPath = whole.writes || !m.ReadOnly, whole.bySubPath || m.SubPath != "" && kind == ""
				}
			}
		}
		if !systemRoots[whole.path] && !slices.ContainsFunc(systemTrees, func(tree string) bool { return within(whole.path, tree) }) {
			mounts = append(mounts, whole)
		}
	}
	return mounts
}

func (sc *scheduler) gapsFor(shape int) (gaps []*gap) {
	s := sc.shapes[shape]
	for _, wanted := range hostMountsOf(s.pod) {
		// Two DaemonSets that share a directory are no proof that one needs the other.
		if wanted.creates || s.kind == "DaemonSet" && !wanted.demands {
			continue
		}
		g := &gap{path: wanted.path, bySubPath: wanted.bySubPath, bare: slices.Repeat([]bool{true}, len(sc.bins))}
		for _, d := range sc.daemons {
			if d.workload == s.workload || !slices.ContainsFunc(hostMountsOf(d.pod), func(m hostMount) bool {
				return m.writes && within(g.path, m.path) && (!m.demands || m.path != g.path)
			}) {
				continue
			}
			g.daemon = cmp.Or(g.daemon, d)
			for bin, n := range sc.bins {
				g.bare[bin] = g.bare[bin] && n.refusal(d.pod, sc.hopeful) != ""
			}
		}
		if g.daemon == nil {
			if wanted.demands {
				sc.check.Assume(fmt.Sprintf("the nodes have %s, which no DaemonSet prepares", g.path))
			}
			continue
		}
		// Where a pod runs with that path now, the path is there.
		for _, pod := range live[*corev1.Pod](sc.target, "pods") {
			if bin, placed := sc.binOf[pod.Spec.NodeName]; placed && g.bare[bin] && pod.Status.Phase == corev1.PodRunning {
				g.bare[bin] = !slices.ContainsFunc(hostMountsOf(pod), func(m hostMount) bool { return within(m.path, g.path) })
			}
		}
		if slices.Contains(g.bare, true) {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

func (sc *scheduler) describeGap(h *hazard, verb string, finding *model.Finding) {
	g, n := h.gap, sc.bins[h.example]
	finding.Rule, finding.Error = model.DaemonSetGap, fmt.Sprintf("MountVolume.SetUp failed: hostPath type check failed: %s", g.path)
	if g.bySubPath {
		finding.Error = "CreateContainerConfigError"
	}
	finding.Summary = fmt.Sprintf("pods of %s %s land where %s does not run", h.id(), verb, g.daemon.id)
	finding.Evidence = []string{
		fmt.Sprintf("The pod mounts %s from its node, and the DaemonSet prepares that.", g.path),
		fmt.Sprintf("%s takes the pod, but to the DaemonSet it is a node %s.", n.Name, n.refusal(g.daemon.pod, sc.hopeful)),
		"The DaemonSet counts as rolled out without that node, so nothing warns of the gap.",
	}
	sc.check.Assume(fmt.Sprintf("nothing but %s prepares %s on a node", g.daemon.id, g.path))
	var taints []corev1.Taint
	for bin, other := range sc.bins {
		if g.bare[bin] && other.refusal(h.pod, sc.hopeful) == "" {
			taints = append(taints, other.untolerated(g.daemon.pod)...)
		}
	}
	switch {
	case len(taints) == 0:
		finding.Fix = "Widen the DaemonSet's node selector, or narrow the pod's."
	case g.daemon.workload == nil:
		finding.Fix = fmt.Sprintf("Give %s a toleration for %s.", g.daemon.id, taints[0].ToString())
	default:
		finding.Remedies = []model.Remedy{g.daemon.workload.tolerating(taints)}
	}
}
