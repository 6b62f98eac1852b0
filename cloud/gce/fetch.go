package gce

import (
	"context"
	"errors"
	"net/url"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
)

const (
	// Reads are rationed by the minute, so above this many from one collection
	// it is listed instead.
	mostGets = 8
	atOnce   = 8
	// A list that goes on for longer is taken to be going in circles.
	mostPages = 2000
)

// A resource is a pointer to a reply that has a name.
type resource[T any] interface {
	*T
	name() string
}

// fetch returns a section for each path. One that is read and nil does not exist.
func fetch[T any, P resource[T]](ctx context.Context, c *session, endpoint *url.URL, paths []string) map[string]cloud.Section[*T] {
	sections, collections := map[string]cloud.Section[*T]{}, map[string][]string{}
	for _, p := range paths {
		collection := p[:max(strings.LastIndex(p, "/"), 0)]
		collections[collection] = append(collections[collection], p)
	}
	var single []string
	for collection, members := range collections {
		if kind := path.Base(collection); len(members) > mostGets && (kind == "disks" || kind == "instances") {
			// An identity may be allowed to get and not to list.
			if listed, err := list[T, P](ctx, c, endpoint, collection); err == nil {
				for _, member := range members {
					sections[member] = cloud.Known(listed[path.Base(member)])
				}
				continue
			}
		}
		single = append(single, members...)
	}
	var group errgroup.Group
	var lock sync.Mutex
	group.SetLimit(atOnce)
	for _, p := range single {
		group.Go(func() error {
			reply := new(T)
			err := c.get(ctx, endpoint, p, nil, reply)
			if errors.Is(err, errNotFound) {
				reply, err = nil, nil
			} else if err == nil && P(reply).name() == "" {
				err = errNonsense
			}
			lock.Lock()
			defer lock.Unlock()
			sections[p] = sectionOf(reply, err)
			return nil
		})
	}
	_ = group.Wait()
	return sections
}

// list returns a whole collection by name, or else an error.
func list[T any, P resource[T]](ctx context.Context, c *session, endpoint *url.URL, collection string) (map[string]*T, error) {
	items, query := map[string]*T{}, url.Values{}
	for range mostPages {
		var page struct {
			Items         []T
			NextPageToken string
		}
		if err := c.get(ctx, endpoint, collection, query, &page); err != nil {
			return nil, err
		}
		for i := range page.Items {
			items[P(&page.Items[i]).name()] = &page.Items[i]
		}
		if page.NextPageToken == "" {
			return items, nil
		}
		if page.NextPageToken == query.Get("pageToken") {
			break
		}
		query.Set("pageToken", page.NextPageToken)
	}
	return nil, errors.New("the Compute API sent a list without an end")
}
