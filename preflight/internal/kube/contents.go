package kube

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// contents are what an instance applies and removes.
type contents struct {
	objects    []*object
	bystanders []*bystander
	// hiddenBy is the argument that hides what it applies, if one does.
	hiddenBy string
	// vacates means that it may remove objects that cannot be told.
	vacates bool
}

func contentsOf(instance *model.Instance) (now contents) {
	if instance.Address.Data || instance.Action == plan.NoOp || instance.Action == plan.Forget {
		return now
	}
	if instance.Stays() {
		now = readContents(instance, instance.After)
	}
	if instance.Action == plan.Create {
		return now
	}
	before, applied := readContents(instance, instance.Before), len(now.objects)
	if now.vacates = now.hiddenBy != "" || before.hiddenBy != ""; now.vacates {
		return now
	}
	for _, old := range before.objects {
		at := slices.IndexFunc(now.objects[:applied], func(o *object) bool { return o.id() == old.id() })
		if at >= 0 && instance.Action == plan.Update {
			now.objects[at].previous = old.typed
		} else {
			old.gone, now.objects = true, append(now.objects, old)
		}
	}
	for _, old := range before.bystanders {
		old.gone = true
	}
	now.bystanders = append(before.bystanders, now.bystanders...)
	return now
}

func readContents(instance *model.Instance, attributes plan.Value) (read contents) {
	if kindName := kindOfResource(instance.Address.Type); kindName != "" {
		return contents{objects: []*object{newObject(instance, kindName, attributes, true, "default")}}
	}
	if b := resourceBystander(instance, attributes); b != nil {
		return contents{bystanders: []*bystander{b}}
	}
	manifests, namespace, hiddenBy := manifestsOf(instance, attributes)
	for _, manifest := range manifests {
		name, version := manifest.Get("kind"), manifest.Get("apiVersion")
		if name.Pending() || version.Pending() {
			return contents{hiddenBy: "manifest"}
		}
		group := version.Text()[:max(strings.Index(version.Text(), "/"), 0)]
		switch k, known := kinds[name.Text()]; {
		case mayBeChart(instance) && isIdleHook(manifest):
		case known && k.group == group:
			o := newObject(instance, name.Text(), manifest, false, namespace)
			o.index, read.objects = len(read.objects), append(read.objects, o)
		default:
			read.bystanders = append(read.bystanders, newBystander(instance, name.Text(), manifest, false, namespace))
		}
	}
	read.hiddenBy = hiddenBy
	return read
}

const helmHook = "helm.sh/hook"

func mayBeChart(instance *model.Instance) bool { return isYAML(instance) || instance.Is(helmRelease) }

// isIdleHook reports whether neither an install nor an upgrade of its chart
// makes the object, as with the tests that "helm template" prints too.
func isIdleHook(manifest plan.Value) bool {
	hook := manifest.Get("metadata").Get("annotations").Get(helmHook).Text()
	return hook != "" && !strings.Contains(hook, "install") && !strings.Contains(hook, "upgrade")
}

// manifestsOf also returns the namespace of those that name none. It is empty
// where that is the kubeconfig's.
func manifestsOf(instance *model.Instance, attributes plan.Value) (manifests []plan.Value, namespace, hiddenBy string) {
	switch {
	case isYAML(instance):
		return []plan.Value{attributes.Get("manifest")}, "", ""
	case instance.Is("kubernetes_manifest"):
		return []plan.Value{attributes.Get("manifest")}, "default", ""
	case instance.Is("kubectl_manifest"):
		var decoded any
		if body := attributes.Get("yaml_body"); !body.Known() || yaml.Unmarshal([]byte(body.Text()), &decoded) != nil {
			return nil, "", "yaml_body"
		}
		manifest := plan.ValueOf(decoded)
		if override := attributes.Get("override_namespace"); !override.Unset() {
			manifest = manifest.With("metadata", manifest.Get("metadata").With("namespace", override))
		}
		return []plan.Value{manifest}, "default", ""
	case instance.Is(helmRelease):
		var decoded map[string]any
		if json.Unmarshal([]byte(attributes.Get("manifest").Text()), &decoded) != nil || attributes.Get("namespace").Pending() {
			return nil, "", "manifest"
		}
		rendered := plan.ValueOf(decoded)
		for _, key := range rendered.Keys() {
			manifests = append(manifests, rendered.Get(key))
		}
		return manifests, cmp.Or(attributes.Get("namespace").Text(), "default"), ""
	case otherInstallers[instance.Address.Type]:
		return nil, "", "manifest"
	}
	return nil, "", ""
}
