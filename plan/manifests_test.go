package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestManifestsBecomeChanges(t *testing.T) {
	p, err := read(`# Source: chart
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter22}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec: {replicas: 1, replicas: 3}
`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, change := range p.Changes {
		manifest := change.After.Get("manifest")
		got = append(got, fmt.Sprint(change.Address, ":", change.Block.Line, manifest.Keys(), manifest.Get("spec").Get("replicas").Text()))
	}
	if want := []string{"Deployment.shop/api:8 [apiVersion kind metadata spec]3", "Secret.login:3 [apiVersion kind metadata]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMalformedManifestsAreLocated(t *testing.T) {
	const first = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n---\n"
	for second, want := range map[string]string{
		"kind: Pod\nspec: a: b\n":      "stdin: document 2, line 6: ",
		"kind: Pod\nmetadata: {}\n":    "stdin: document 2, line 5: the object needs both",
		"kind: Pod\nx: !!int hunter22": "stdin: document 2, line 5: ",
	} {
		if _, err := read(first + second); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%q gave %v, want %q and no value", second, err, want)
		}
	}
}
