package kube

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// readable reports whether the lists were read, and else leaves the rule unchecked.
func (t *target) readable(rule string, about *model.Instance, keys ...string) bool {
	all := true
	for _, key := range keys {
		if section := t.Lists[key]; !t.has(key) {
			resource, namespace, _ := strings.Cut(key, "/")
			cure := "check again"
			if section.Status == cloud.Denied {
				cure = fmt.Sprintf("let this identity list %s; docs/kubernetes.md has the role", resource)
			} else if section.Status != cloud.Failed {
				cure = model.RetakeCure
			}
			if namespace != "" {
				resource += " of namespace " + namespace
			}
			t.check.Unchecked(rule, fmt.Sprintf("the %s could not be listed: %s", resource, cmp.Or(section.Why(), "the snapshot is damaged")), cure, about)
			all = false
		}
	}
	return all
}

// A decodedList is kept between checks, since advice checks many times over
// and a large cluster's pods are slow to decode. It is read-only.
type decodedList struct {
	source  []byte
	objects []metav1.Object
	intact  bool
}

var decodedLists sync.Map

func (t *target) decoded(key string) *decodedList {
	source := t.Lists[key].Data
	if known, ok := decodedLists.Load(key); ok && bytes.Equal(known.(*decodedList).source, source) {
		return known.(*decodedList)
	}
	list := &decodedList{source: bytes.Clone(source)}
	resource, _, _ := strings.Cut(key, "/")
	var items []json.RawMessage
	list.intact = json.Unmarshal(source, &items) == nil
	for _, item := range items {
		typed := newListed(resource)
		list.intact = json.Unmarshal(item, typed) == nil && list.intact
		list.objects = append(list.objects, typed)
	}
	decodedLists.Store(key, list)
	return list
}

// has reports whether absence from a list means anything.
func (t *target) has(key string) bool {
	return t.planned != nil || t.Lists[key].OK() && t.decoded(key).intact
}

// live returns the cluster's objects of one list, or none if it was not read.
func live[T metav1.Object](t *target, key string) (objects []T) {
	for _, typed := range t.decoded(key).objects {
		objects = append(objects, typed.(T))
	}
	return objects
}

// eventual returns the objects of a kind that there will be after the apply.
// Those of the plan may be unsound.
func eventual[T metav1.Object](t *target, kindName, namespace string) (objects []T) {
	for _, typed := range live[T](t, strings.TrimSuffix(kinds[kindName].list+"/"+namespace, "/")) {
		if key := (id{kindName, typed.GetNamespace(), typed.GetName()}); t.applied[key] == nil && t.removed[key] == nil {
			objects = append(objects, typed)
		}
	}
	for _, o := range t.objects {
		if !o.gone && o.kind == kindName && (namespace == "" || o.typed.GetNamespace() == namespace) {
			objects = append(objects, o.typed.(T))
		}
	}
	return objects
}

func (t *target) sound(typed metav1.Object) bool {
	return t.owners[typed] == nil || t.owners[typed].sound()
}

func named[T metav1.Object](objects []T, name string) (found T) {
	if at := slices.IndexFunc(objects, func(o T) bool { return o.GetName() == name }); at >= 0 {
		found = objects[at]
	}
	return found
}
