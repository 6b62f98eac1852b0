package openstack

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// An image is Glance's, whose properties stand among its fixed members.
type image struct{ cloud.Image }

func (i *image) UnmarshalJSON(data []byte) error {
	var fixed struct {
		cloud.Image
		MinDisk int64 `json:"min_disk"`
		MinRAM  int64 `json:"min_ram"`
		// An image may have a property of this name.
		Properties any `json:"properties"`
	}
	var members map[string]any
	if err := json.Unmarshal(data, &fixed); err != nil {
		return err
	}
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	properties := map[string]string{}
	for name, member := range members {
		if text, ok := member.(string); ok && bearsOnPlacement(name) {
			properties[name] = text
		}
	}
	devices, _ := members["block_device_mapping"].(string)
	i.Image = fixed.Image
	i.DefinesDevices = devices != "" && devices != "[]"
	i.MinDiskGB, i.MinRAMMB = fixed.MinDisk, fixed.MinRAM
	i.Tags, i.Properties = sorted(i.Tags), nilIfEmpty(properties)
	return nil
}

func bearsOnPlacement(property string) bool {
	if hasAnyPrefix(property, "os_hash_", "os_glance_", "img_signature") {
		return false
	}
	return hasAnyPrefix(property, "hw_", "img_", "os_", "trait:") ||
		slices.Contains([]string{"architecture", "hypervisor_type", "cinder_img_volume_type"}, property)
}

func dueImages(target *cloud.OpenStack, queries []cloud.OpenStackQuery) []string {
	var keys []string
	for _, query := range queries {
		for _, key := range query.Images {
			if target.Images[key].Status == cloud.NotAsked {
				keys = append(keys, key)
			}
		}
	}
	return slices.Compact(sorted(keys))
}

func (p *pass) readImages(ctx context.Context, queries []cloud.OpenStackQuery) {
	keys := dueImages(p.target, queries)
	if len(keys) == 0 {
		return
	}
	p.report("reading images")
	sections := make([]cloud.Section[[]cloud.Image], len(keys))
	var group errgroup.Group
	group.SetLimit(callsAtOnce)
	for i, key := range keys {
		group.Go(func() error {
			found, err := findImages(ctx, p.own.glance, key)
			images := convertAll(found, func(i image) cloud.Image { return i.Image }, func(i cloud.Image) string { return i.ID })
			sections[i] = source.SectionOf(images, err)
			return nil
		})
	}
	_ = group.Wait()
	for i, key := range keys {
		source.Put(&p.target.Images, key, sections[i])
	}
}

func findImages(ctx context.Context, glance *service, key string) ([]image, error) {
	all := call{path: "images", key: "images"}.with("limit", "1000")
	if name, ok := strings.CutPrefix(key, cloud.ImageByName("")); ok {
		return listFiltered(ctx, glance, all, "name", name, func(i image) bool { return i.Name == name })
	}
	id, ok := strings.CutPrefix(key, cloud.ImageByID(""))
	if !ok {
		return listSurely[image](ctx, glance, all, all.firstOnly())
	}
	// Only this call finds hidden and community images.
	body, err := glance.fetch(ctx, call{path: "images/" + url.PathEscape(id)})
	if source.HasCode(err, http.StatusNotFound) {
		// A proxy answers 404 too. A list shows that it was Glance.
		listed, err := list[image](ctx, glance, all.with("id", id))
		return slices.DeleteFunc(listed, func(i image) bool { return i.ID != id }), err
	} else if err != nil {
		return nil, err
	}
	var found image
	if json.Unmarshal(body, &found) != nil || found.ID == "" {
		return nil, source.Failed("glance sent an answer that is not an image")
	}
	return []image{found}, nil
}
