package kube_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/kube"
	"github.com/tffit/tffit/internal/cloudtest"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

var recording = flag.String("record-kubernetes", "",
	"record the replies for the fault matrix through this `kubeconfig` of the lab")

type reply struct {
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body"`
}

// labReplies answers as the lab did with faults/cluster.yaml loaded.
func labReplies(t *testing.T) http.HandlerFunc {
	file, replies := filepath.Join(lab, "faults", "replies.json"), map[string]reply{}
	find := func(uri string) reply { return replies[uri] }
	if *recording != "" {
		find = record(t, file)
	} else if err := json.Unmarshal(ruletest.ReadFile(t, file), &replies); err != nil {
		t.Fatal(err)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		answer := find(r.URL.RequestURI())
		if answer.Status == 0 {
			t.Errorf("no reply was recorded for %s", r.URL)
		}
		w.WriteHeader(cmp.Or(answer.Status, http.StatusNotImplemented))
		_, _ = w.Write(answer.Body)
	}
}

// record asks the lab once for each address, and saves one reply a line when the test ends.
func record(t *testing.T, file string) func(uri string) reply {
	config, err := clientcmd.BuildConfigFromFlags("", *recording)
	if err != nil {
		t.Fatal(err)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	var lock sync.Mutex
	var lines []string
	replies := map[string]reply{}
	t.Cleanup(func() {
		slices.Sort(lines)
		if err := os.WriteFile(file, []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644); err != nil {
			t.Error(err)
		}
	})
	return func(uri string) reply {
		lock.Lock()
		defer lock.Unlock()
		if answer, asked := replies[uri]; asked {
			return answer
		}
		response, err := client.Get(config.Host + uri)
		if err != nil {
			t.Error(err)
			return reply{}
		}
		defer func() { _ = response.Body.Close() }()
		var body map[string]any
		if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
			t.Error(err)
		}
		// Who set each field is most of a reply's size.
		items, _ := body["items"].([]any)
		for _, object := range append(items, body) {
			metadata, _ := object.(map[string]any)["metadata"].(map[string]any)
			delete(metadata, "managedFields")
		}
		encoded, _ := json.Marshal(body)
		replies[uri] = reply{response.StatusCode, encoded}
		lines = append(lines, fmt.Sprintf(`%q: {"status": %d, "body": %s}`, uri, response.StatusCode, encoded))
		return replies[uri]
	}
}

// faultPlans hang, between them, on every list. Their verdicts are model-labelled.
func faultPlans(t *testing.T) (plans []*plan.Plan) {
	// One snapshot is taken for all, so each needs a name of its own.
	apps := 0
	newApp := func(replicas int, pod string) string {
		apps++
		return app("Deployment", fmt.Sprint("new", apps), replicas, pod)
	}
	on := func(node string) string { return "nodeSelector: {kubernetes.io/hostname: " + node + "}, " }
	mounting := func(claim string) string {
		return cpu("1m") + ", volumes: [{name: v, persistentVolumeClaim: {claimName: " + claim + "}}]"
	}
	claim := manifest("v1", "PersistentVolumeClaim", "name: new",
		"accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}") + "\n---\n"
	for _, input := range [][2]string{
		{"pass: what exists", string(ruletest.ReadFile(t, lab, "faults", "cluster.yaml"))},
		{"pass: classes", newApp(1, "priorityClassName: high, runtimeClassName: vm, "+cpu("1"))},
		{"pass: a new disk", claim + newApp(1, mounting("new"))},
		{"pass: a bound claim", newApp(1, on("node-1")+mounting("old"))},
		{"fail: a node that is taken", newApp(1, cpu("2"))},
		{"fail: the quota", app("StatefulSet", "new", 4, cpu("1m"))},
		{"fail: the LimitRange", newApp(1, "containers: [{name: c, resources: {limits: {memory: 3Gi}}}]")},
		{"fail: attachments", claim + newApp(1, on("node-1")+mounting("new"))},
		{"fail: a volume on another node", newApp(1, on("node-2")+mounting("old"))},
		{"fail: a DaemonSet's gap", newApp(1,
			on("node-2")+cpu("1m")+", volumes: [{name: v, hostPath: {path: /scratch, type: Directory}}]")},
		{"fail: a rolling update", app("Deployment", "web", 1, cpu("2"))},
	} {
		p := fromYAML(t, input[1])
		p.Name, plans = input[0], append(plans, p)
	}
	return plans
}

func TestFaults(t *testing.T) {
	matrix := &cloudtest.Matrix{
		Healthy: labReplies(t), Empty: cloudtest.EmptyJSON,
		Link: func(answer []byte, address string) []byte {
			return cloudtest.EditLists(answer, func(list map[string]any, _ string) {
				list["metadata"] = map[string]string{"continue": cloudtest.NextPage, "selfLink": address}
			})
		},
		More: []cloudtest.Fault{
			cloudtest.Refusal("an expired page", false, http.StatusGone,
				`{"kind": "Status", "reason": "Expired", "code": 410}`),
			cloudtest.Refusal("JSON that is no list", false, http.StatusOK, `{"message": "sign in"}`),
		},
	}
	server := httptest.NewServer(matrix)
	defer server.Close()
	config := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(config, fmt.Appendf(nil, `{"current-context": "lab", "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "reader"}}],
		"clusters": [{"name": "lab", "cluster": {"server": %q}}], "users": [{"name": "reader", "user": {"token": "dummy"}}]}`, server.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", config)
	matrix.Run(t, faultPlans(t), func() cloud.Source { return &kube.Source{} })
}
