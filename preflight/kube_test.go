package preflight_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

const kubeLab = "../testdata/lab/kubernetes"

func kubeCapture(t *testing.T, dir, input string) (*cloud.Snapshot, *plan.Plan) {
	t.Helper()
	snapshot, err := cloud.Decode(bytes.NewReader(readFile(t, kubeLab, dir, "snapshot.json")))
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Load(filepath.Join(kubeLab, dir, input), plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return snapshot, p
}

// kubeOutcome writes the verdict, then each finding with its count, then each gap.
func kubeOutcome(result *report.Report) string {
	words := []string{string(result.Verdict)}
	for _, finding := range result.Findings {
		words = append(words, fmt.Sprintf("%s:%d", finding.Rule, finding.Failing))
	}
	for _, gap := range result.Unchecked {
		words = append(words, gap.Rule+"?")
	}
	return strings.Join(slices.Compact(words), " ")
}

func kubeExpect(t *testing.T, result *report.Report, want, advice string) {
	t.Helper()
	if got := kubeOutcome(result); got != want {
		t.Errorf("got %q, want %q\n%+v\n%+v", got, want, result.Findings, result.Unchecked)
	}
	if advice != "" && !slices.ContainsFunc(result.Suggestions, func(s report.Suggestion) bool { return strings.Contains(s.Summary, advice) }) {
		t.Errorf("no suggestion says %q: %+v", advice, result.Suggestions)
	}
}

func TestKubeScenarios(t *testing.T) {
	entries, err := os.ReadDir(filepath.Join(kubeLab, "scenarios"))
	if err != nil || len(entries) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, entry := range entries {
		dir := filepath.Join("scenarios", entry.Name())
		var truth struct {
			Verdict, Rule string
			Failing       int
		}
		if err := json.Unmarshal(readFile(t, kubeLab, dir, "truth.json"), &truth); err != nil {
			t.Fatal(err)
		}
		want := truth.Verdict
		if truth.Rule != "" {
			want += fmt.Sprintf(" %s:%d", truth.Rule, truth.Failing)
		}
		for _, input := range []string{"workload.yaml", "plan.json"} {
			if _, err := os.Stat(filepath.Join(kubeLab, dir, input)); err != nil {
				continue
			}
			t.Run(entry.Name()+"/"+input, func(t *testing.T) {
				snapshot, p := kubeCapture(t, dir, input)
				kubeExpect(t, check(t, snapshot, p), want, "")
			})
		}
	}
}

func TestKubeAdviceOnScenarios(t *testing.T) {
	for name, advice := range map[string]string{
		"fragmentation-fail": "Use 1 replica of", "anti-affinity-fail": "tolerate dedicated=infra:NoSchedule",
		"daemonset-gap-fail": "prepare-scratch tolerate dedicated=batch:NoSchedule", "rollout-surge-fail": "Recreate",
		"statefulset-fail": "Use 2 replicas of",
	} {
		for _, input := range []string{"workload.yaml", "plan.json"} {
			snapshot, p := kubeCapture(t, "scenarios/"+name, input)
			result := check(t, snapshot, p)
			kubeExpect(t, result, kubeOutcome(result), advice)
		}
	}
}

func TestKubeVolumesAreFollowedToEBS(t *testing.T) {
	for input, want := range map[string]string{
		"free.yaml": "pass", "held.yaml": "fail volume-not-available:1", "far.yaml": "fail volume-zone-mismatch:1",
	} {
		snapshot, p := kubeCapture(t, "ebs", input)
		kubeExpect(t, check(t, snapshot, p), want, "")
		if query := preflight.Needs([]*plan.Plan{p}, snapshot); len(query.AWS) != 1 || len(query.AWS[0].Volumes) != 1 {
			t.Errorf("%s asks AWS for %+v, not for its one volume", input, query.AWS)
		}
		for handle := range snapshot.AWS[0].Volumes {
			snapshot.AWS[0].Volumes[handle] = cloud.Section[*cloud.AWSVolume]{Status: cloud.Denied, Reason: "403"}
		}
		kubeExpect(t, check(t, snapshot, p), "incomplete volume-not-available?", "")
		snapshot.AWS = nil
		if result := check(t, snapshot, p); result.Verdict != report.Pass || len(result.Assumptions) != 1 {
			t.Errorf("without a login: %s, assuming %q", result.Verdict, result.Assumptions)
		}
	}
}

func TestKubeDeniedListIsNeverAPass(t *testing.T) {
	for _, key := range []string{"nodes", "pods", "deployments/default", "resourcequotas/default", "limitranges/default",
		"persistentvolumeclaims/default", "persistentvolumes", "storageclasses", "csinodes", "csidrivers"} {
		snapshot, p := kubeCapture(t, "scenarios/attach-limit-pass", "workload.yaml")
		snapshot.Kubernetes[0].Lists[key] = cloud.Section[json.RawMessage]{Status: cloud.Denied, Reason: "403"}
		if result := check(t, snapshot, p); result.Verdict != report.Incomplete {
			t.Errorf("with %s denied: %s", key, kubeOutcome(result))
		}
	}
}

func TestKubeWaitUntilBound(t *testing.T) {
	for _, wait := range []any{true, nil} {
		snapshot, p := kubeCapture(t, "scenarios/first-consumer-pass", "plan.json")
		for _, change := range p.Changes {
			change.After = change.After.With("wait_until_bound", plan.ValueOf(wait))
		}
		kubeExpect(t, check(t, snapshot, p), "fail claim-unbound:1", "wait_until_bound = false")
	}
}

// kubeOnNewCluster moves a scenario's plan onto an EKS cluster that it makes.
func kubeOnNewCluster(t *testing.T, scenario string, groups ...string) *plan.Plan {
	t.Helper()
	var document map[string]any
	decode := func(text string, into any) {
		if err := json.Unmarshal([]byte(text), into); err != nil {
			t.Fatal(err)
		}
	}
	decode(string(readFile(t, kubeLab, "scenarios", scenario, "plan.json")), &document)
	add := func(resourceType, name, after string) {
		var change any
		decode(fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q, "provider_name": "registry.opentofu.org/hashicorp/aws",
			"change": {"actions": ["create"], "after": {%s}}}`, resourceType, name, after), &change)
		document["resource_changes"] = append(document["resource_changes"].([]any), change)
	}
	add("aws_eks_cluster", "main", `"name": "main"`)
	for i, group := range groups {
		add("aws_eks_node_group", fmt.Sprint("group", i), `"cluster_name": "main", `+group)
	}
	var providers any
	decode(`{"kubernetes": {"name": "kubernetes", "expressions": {"host": {"references": ["aws_eks_cluster.main.endpoint"]}}}}`, &providers)
	document["configuration"].(map[string]any)["provider_config"] = providers
	encoded, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Load("-", plan.Options{Stdin: bytes.NewReader(encoded)})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestKubePlannedNodePools(t *testing.T) {
	group := func(machine string, desired, most int) string {
		return fmt.Sprintf(`"instance_types": [%q], "scaling_config": [{"desired_size": %d, "max_size": %d}]`, machine, desired, most)
	}
	const batch = `, "labels": {"pool": "batch"}, "taint": [{"key": "dedicated", "value": "batch", "effect": "NO_SCHEDULE"}]`
	system := group("m5.large", 1, 1)
	for name, c := range map[string]struct {
		scenario     string
		groups       []string
		want, advice string
	}{
		"a tainted pool":            {"daemonset-gap-fail", []string{system, system + batch}, "fail daemonset-gap:1", "tolerate dedicated=batch"},
		"a tolerated pool":          {"daemonset-gap-pass", []string{system, system + batch}, "pass", ""},
		"a pool that starts empty":  {"daemonset-gap-fail", []string{system, group("m5.large", 0, 3) + batch}, "fail daemonset-gap:1 pod-unschedulable?", ""},
		"no pool with the label":    {"daemonset-gap-pass", []string{system}, "fail pod-unschedulable:1", ""},
		"room to spare":             {"fragmentation-fail", []string{group("m5.2xlarge", 1, 1)}, "pass", ""},
		"too few nodes":             {"fragmentation-fail", []string{system}, "fail pod-unschedulable:1", ""},
		"an autoscaler could help":  {"fragmentation-fail", []string{group("m5.xlarge", 1, 4)}, "incomplete pod-unschedulable?", ""},
		"a machine of unknown size": {"fragmentation-fail", []string{group("z9.odd", 5, 5)}, "incomplete pod-unschedulable?", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := kubeOnNewCluster(t, c.scenario, c.groups...)
			if query := preflight.Needs([]*plan.Plan{p}, nil); len(query.Kubernetes) > 0 {
				t.Errorf("asks a cluster that is not the plan's: %+v", query.Kubernetes)
			}
			// The user's own cluster must play no part.
			snapshot, _ := kubeCapture(t, "scenarios/fragmentation-pass", "plan.json")
			result := check(t, snapshot, p)
			result.Unchecked = slices.DeleteFunc(result.Unchecked, func(gap report.Unchecked) bool { return gap.Rule == "not-modelled" })
			result.Verdict = result.Decide()
			kubeExpect(t, result, c.want, c.advice)
		})
	}
}

func TestKubeManifestsInsideResources(t *testing.T) {
	snapshot, _ := kubeCapture(t, "scenarios/fragmentation-fail", "workload.yaml")
	body := string(readFile(t, kubeLab, "scenarios/fragmentation-fail/workload.yaml"))
	rendered := `{"api": ` + string(kubeJSON(t, body)) + `}`
	for _, c := range []struct{ resourceType, argument, value, want, advice string }{
		{"kubectl_manifest", "yaml_body", body, "fail pod-unschedulable:1", "Use 1 replica"},
		{"helm_release", "manifest", rendered, "fail pod-unschedulable:1", "Use 1 replica"},
		{"helm_release", "chart", "api", "incomplete not-modelled?", ""},
		{"kubernetes_config_map_v1", "id", "settings", "pass", ""},
	} {
		provider, _, _ := strings.Cut(c.resourceType, "_")
		p := &plan.Plan{Changes: []*plan.Change{{
			Address: plan.Address{Type: c.resourceType, Name: "api"}, Action: plan.Create,
			After: plan.ValueOf(map[string]any{c.argument: c.value}), Block: &plan.Block{Provider: &plan.Provider{Name: provider}},
		}}}
		kubeExpect(t, check(t, snapshot, p), c.want, c.advice)
		if asks := len(preflight.Needs([]*plan.Plan{p}, nil).Kubernetes) > 0; asks != (c.advice != "") {
			t.Errorf("%s with %s: asks the cluster is %v", c.resourceType, c.argument, asks)
		}
	}
}

// The cluster has no room for a rollout, so any change that is seen where there is none fails.
func TestKubeApplyingWhatExistsChangesNothing(t *testing.T) {
	for _, name := range []string{"rollout-surge-fail", "attach-limit-fail", "fragmentation-fail"} {
		snapshot, p := kubeCapture(t, "scenarios/"+name, "cluster.yaml")
		kubeExpect(t, check(t, snapshot, p), "pass", "")
	}
}
