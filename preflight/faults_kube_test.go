package preflight_test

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
)

var kubeRecording = flag.String("record-kubernetes", "", "record the replies for the fault matrix through this `kubeconfig` of the lab")

type kubeReply struct {
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body"`
}

// kubeReplies answers as the lab did with faults/cluster.yaml loaded.
func kubeReplies(t *testing.T) http.HandlerFunc {
	file, replies := filepath.Join(kubeLab, "faults", "replies.json"), map[string]kubeReply{}
	find := func(uri string) kubeReply { return replies[uri] }
	if *kubeRecording != "" {
		find = recordKube(t, file)
	} else if err := json.Unmarshal(readFile(t, file), &replies); err != nil {
		t.Fatal(err)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		reply := find(r.URL.RequestURI())
		if reply.Status == 0 {
			t.Errorf("no reply was recorded for %s", r.URL)
		}
		w.WriteHeader(cmp.Or(reply.Status, http.StatusNotImplemented))
		_, _ = w.Write(reply.Body)
	}
}

// recordKube asks the lab once for each address, and saves one reply a line when the test ends.
func recordKube(t *testing.T, file string) func(uri string) kubeReply {
	config, err := clientcmd.BuildConfigFromFlags("", *kubeRecording)
	if err != nil {
		t.Fatal(err)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	var lock sync.Mutex
	var lines []string
	replies := map[string]kubeReply{}
	t.Cleanup(func() {
		slices.Sort(lines)
		if err := os.WriteFile(file, []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644); err != nil {
			t.Error(err)
		}
	})
	return func(uri string) kubeReply {
		lock.Lock()
		defer lock.Unlock()
		if reply, asked := replies[uri]; asked {
			return reply
		}
		response, err := client.Get(config.Host + uri)
		if err != nil {
			t.Error(err)
			return kubeReply{}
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
		replies[uri] = kubeReply{response.StatusCode, encoded}
		lines = append(lines, fmt.Sprintf(`%q: {"status": %d, "body": %s}`, uri, response.StatusCode, encoded))
		return replies[uri]
	}
}

// kubeFaultPlans hang, between them, on every list. Their verdicts are model-labelled.
func kubeFaultPlans(t *testing.T) (plans []*plan.Plan) {
	app := func(replicas int, pod string) string { return kubeApp("Deployment", "new", replicas, pod) }
	on := func(node string) string { return "nodeSelector: {kubernetes.io/hostname: " + node + "}, " }
	mounting := func(claim string) string {
		return kubeCPU("1m") + ", volumes: [{name: v, persistentVolumeClaim: {claimName: " + claim + "}}]"
	}
	claim := kubeObject("v1", "PersistentVolumeClaim", "name: new", "accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}") + "\n---\n"
	for _, input := range [][2]string{
		{"pass: what exists", string(readFile(t, kubeLab, "faults", "cluster.yaml"))},
		{"pass: classes", app(1, "priorityClassName: high, runtimeClassName: vm, "+kubeCPU("1"))},
		{"pass: a new disk", claim + app(1, mounting("new"))},
		{"pass: a bound claim", app(1, on("node-1")+mounting("old"))},
		{"fail: a node that is taken", app(1, kubeCPU("2"))},
		{"fail: the quota", kubeApp("StatefulSet", "new", 4, kubeCPU("1m"))},
		{"fail: the LimitRange", app(1, "containers: [{name: c, resources: {limits: {memory: 3Gi}}}]")},
		{"fail: attachments", claim + app(1, on("node-1")+mounting("new"))},
		{"fail: a volume on another node", app(1, on("node-2")+mounting("old"))},
		{"fail: a DaemonSet's gap", app(1, on("node-2")+kubeCPU("1m")+", volumes: [{name: v, hostPath: {path: /scratch, type: Directory}}]")},
		{"fail: a rolling update", kubeApp("Deployment", "web", 1, kubeCPU("2"))},
	} {
		p := kubeYAML(t, input[1])
		p.Name, plans = input[0], append(plans, p)
	}
	return plans
}

func TestKubeFaults(t *testing.T) {
	matrix := &cloudtest.Matrix{
		Healthy: kubeReplies(t), Empty: cloudtest.EmptyJSON,
		Link: func(reply []byte, address string) []byte {
			return cloudtest.EditLists(reply, func(list map[string]any, _ string) {
				list["metadata"] = map[string]string{"continue": cloudtest.NextPage, "selfLink": address}
			})
		},
		More: []cloudtest.Fault{
			cloudtest.Refusal("an expired page", false, http.StatusGone, `{"kind": "Status", "reason": "Expired", "code": 410}`),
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
	matrix.Run(t, kubeFaultPlans(t), func() cloud.Source { return &kube.Source{} })
}
