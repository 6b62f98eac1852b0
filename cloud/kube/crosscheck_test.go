package kube_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/kube"
)

// The proxy here empties every request for a list, so only another list or a name can give it away.
func TestEmptiedListsAreWithdrawn(t *testing.T) {
	const pod = `{"metadata": {"name": "p", "namespace": "shop", "labels": {"pod-template-hash": "h"}, "ownerReferences": [{"kind": %q}]}, "spec": {"nodeName": "n"}}`
	for _, c := range []struct{ emptied, witnessList, witness string }{
		{"nodes", "pods", fmt.Sprintf(pod, "Job")},
		{"daemonsets", "pods", fmt.Sprintf(pod, "DaemonSet")},
		{"deployments/shop", "pods", fmt.Sprintf(pod, "ReplicaSet")},
		{"statefulsets/shop", "pods", fmt.Sprintf(pod, "StatefulSet")},
		{"pods", "daemonsets", `{"status": {"currentNumberScheduled": 1}}`},
		{"pods", "deployments/shop", `{"status": {"replicas": 1}}`},
		{"pods", "resourcequotas/shop", `{"status": {"used": {"pods": "2"}}}`},
		{"persistentvolumes", "persistentvolumeclaims/shop", `{"status": {"phase": "Bound"}}`},
		{"persistentvolumeclaims/shop", "persistentvolumes", `{"spec": {"claimRef": {"namespace": "shop"}}, "status": {"phase": "Bound"}}`},
		{"storageclasses", "nodes", `{}`},
		{"namespaces", "nodes", `{}`},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch plural, _, _ := strings.Cut(c.witnessList, "/"); path.Base(r.URL.Path) {
			case "fast":
				_, _ = io.WriteString(w, `{"metadata": {"name": "fast"}}`)
			case plural:
				_, _ = io.WriteString(w, `{"kind": "List", "items": [`+c.witness+`]}`)
			default:
				_, _ = io.WriteString(w, `{"kind": "List", "items": []}`)
			}
		}))
		lists := readFrom(t, server, c.emptied, c.witnessList, "limitranges/shop").Lists
		if lists[c.emptied].Status != cloud.Denied || !lists[c.witnessList].OK() || !lists["limitranges/shop"].OK() {
			t.Errorf("%s beside %s: want only the first withdrawn: %+v", c.emptied, c.witnessList, lists)
		}
	}
}

func TestOnlyTheAPIServerCanSayThatThereIsNoAutoscaler(t *testing.T) {
	for body, want := range map[string]cloud.Status{`{"details": {"name": "cluster-autoscaler-status"}}`: cloud.Read, "no such page": cloud.Failed} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/api" {
				_, _ = io.WriteString(w, "{}")
				return
			}
			http.Error(w, body, http.StatusNotFound)
		}))
		if got := readFrom(t, server, "nodes").Autoscaler; got.Status != want || got.Data.Running {
			t.Errorf("%s: got %+v, want %s", body, got, want)
		}
	}
}

func readFrom(t *testing.T, server *httptest.Server, lists ...string) *cloud.Kubernetes {
	t.Helper()
	defer server.Close()
	isolate(t)
	snapshot, query := &cloud.Snapshot{}, cloud.KubernetesQuery{
		Selector: cloud.KubernetesSelector{Provider: "kubernetes"}, Login: map[string]string{"host": server.URL, "token": "dummy"},
		Lists: lists, Names: []string{"storageclasses/fast"},
	}
	if err := (&kube.Source{}).Read(t.Context(), cloud.Query{Kubernetes: []cloud.KubernetesQuery{query}}, snapshot); err != nil {
		t.Fatal(err)
	}
	return snapshot.Kubernetes[0]
}
