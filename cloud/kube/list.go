package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/tffit/tffit/cloud"
)

const pageSize = "500"

// list reads the list that a key of cloud.Kubernetes.Lists names. An empty one
// is believed only if other requests, for it and for these names, find nothing either.
func (s *session) list(ctx context.Context, key string, names []string) cloud.Section[json.RawMessage] {
	plural, namespace, _ := strings.Cut(key, "/")
	kind, known := kinds[plural]
	if !known || strings.ContainsAny(namespace, "/.") {
		return cloud.Section[json.RawMessage]{Status: cloud.Failed, Reason: fmt.Sprintf("%q is not a list that can be read", key)}
	}
	whole := kind.api + "/" + plural
	// The second request goes to the server's cache, and the first to its store.
	address, first, second := whole, url.Values{"limit": {pageSize}}, url.Values{"resourceVersion": {"0"}}
	if namespace != "" {
		address = kind.api + "/namespaces/" + namespace + "/" + plural
		second.Set("fieldSelector", "metadata.namespace="+namespace)
	} else if plural == "pods" {
		const unfinished = "status.phase!=Succeeded,status.phase!=Failed"
		first.Set("fieldSelector", unfinished)
		second.Set("fieldSelector", unfinished)
	}
	objects, status, problem := s.pages(ctx, kind, address, first)
	if problem != "" {
		return unread[json.RawMessage](status, problem)
	}
	if len(objects) == 0 {
		// A role for one namespace may not make the second request, so a refusal says nothing.
		if again, _, _ := s.pages(ctx, kind, whole, second); len(again) > 0 {
			return emptied("a second request found some")
		}
		if name := s.firstFound(ctx, key, whole, names); name != "" {
			return emptied(name + " exists")
		}
	}
	// What was decoded from JSON encodes again.
	encoded, _ := json.Marshal(objects)
	return cloud.Known(json.RawMessage(encoded))
}

func emptied(evidence string) cloud.Section[json.RawMessage] {
	return cloud.Section[json.RawMessage]{Status: cloud.Denied, Reason: "the list came back empty, but " + evidence}
}

func (s *session) pages(ctx context.Context, k kind, address string, query url.Values) (objects []any, status int, problem string) {
	objects = []any{}
	for seen := map[string]bool{}; ; {
		var page struct {
			Kind     string
			Metadata struct{ Continue string }
			Items    []map[string]any
		}
		if status, problem = s.get(ctx, address, query, &page); problem != "" {
			return nil, status, problem
		}
		if !strings.HasSuffix(page.Kind, "List") || seen[page.Metadata.Continue] {
			return nil, status, "sent an answer that is not the list"
		}
		for _, item := range page.Items {
			objects = append(objects, k.cut(item))
		}
		if page.Metadata.Continue == "" {
			return objects, status, ""
		}
		seen[page.Metadata.Continue] = true
		query.Set("continue", page.Metadata.Continue)
	}
}

// objectName keeps a name from leading to another path.
var objectName = regexp.MustCompile(`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`)

// firstFound returns one of the list's names that exists, or "".
func (s *session) firstFound(ctx context.Context, key, address string, names []string) string {
	const mostAsked = 5
	asked := 0
	for _, qualified := range names {
		name, ours := strings.CutPrefix(qualified, key+"/")
		if !ours || !objectName.MatchString(name) || asked == mostAsked {
			continue
		}
		asked++
		var found struct{ Metadata struct{ Name string } }
		if _, problem := s.get(ctx, address+"/"+name, nil, &found); problem == "" && found.Metadata.Name == name {
			return name
		}
	}
	return ""
}
