package aws

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// A reader answers one query.
type reader struct {
	*session
	target *cloud.AWS
	calls  errgroup.Group

	// mu guards the target, and the fields below.
	mu sync.Mutex
	// answered means that EC2 has replied, so that its silence is a passing fault.
	answered         bool
	badLogin, silent error
}

const (
	callsAtOnce = 8
	// EC2 takes this many values in one filter.
	mostFilterValues = 200
	ec2Name          = "EC2"
	quotasName       = "Service Quotas"
)

func (r *reader) read(ctx context.Context, q cloud.AWSQuery) error {
	t := r.target
	r.calls.SetLimit(callsAtOnce)
	r.answered = len(t.Volumes)+len(t.Instances)+len(t.InstanceTypes) > 0 || t.Zones.OK()
	readKeyed(ctx, r, ec2Name, &t.Volumes, q.Volumes, mostFilterValues, by("volume-id", r.volumes))
	readKeyed(ctx, r, ec2Name, &t.Instances, q.Instances, mostFilterValues, by("instance-id", r.instances))
	readKeyed(ctx, r, ec2Name, &t.InstanceTypes, q.InstanceTypes, mostFilterValues, by("instance-type", r.instanceTypes))
	readKeyed(ctx, r, ec2Name, &t.Offerings, q.Offerings, mostFilterValues, r.offerings)
	readKeyed(ctx, r, ec2Name, &t.Images, q.Images, mostFilterValues, by("image-id", r.imagesByID))
	readKeyed(ctx, r, ec2Name, &t.Subnets, q.Subnets, mostFilterValues, by("subnet-id", r.subnets))
	readKeyed(ctx, r, ec2Name, &t.Snapshots, q.Snapshots, mostFilterValues, by("snapshot-id", r.snapshots))
	readKeyed(ctx, r, ec2Name, &t.Interfaces, q.Interfaces, mostFilterValues, by("network-interface-id", r.interfaces))
	readKeyed(ctx, r, ec2Name, &t.Templates, q.Templates, 1, r.template)
	readKeyed(ctx, r, quotasName, &t.Quotas, q.Quotas, 1, r.quota)
	r.readSearches(ctx, q.Searches)
	readWhole(ctx, r, &t.Zones, q.Zones, r.allZones)
	readWhole(ctx, r, &t.Storage, q.Storage, r.storage)
	readWhole(ctx, r, &t.Running, q.Running, r.running)
	readWhole(ctx, r, &t.Reserved, q.Reserved, r.reserved)
	if err := r.calls.Wait(); err != nil {
		return err
	}
	if r.badLogin != nil || r.answered {
		return r.badLogin
	}
	return r.silent
}

// attempt makes a call, and stores its outcome under the lock.
func attempt[T any](ctx context.Context, r *reader, service string, call func(context.Context) (T, error), store func(cloud.Section[T])) {
	r.calls.Go(func() error {
		var section cloud.Section[T]
		var err error
		if r.unusable != nil {
			section = source.Unread[T](r.unusable)
		} else {
			var data T
			data, err = call(ctx)
			section = cloud.Known(data)
		}
		if err != nil {
			section = source.Unread[T](explain(service, err))
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if service == ec2Name {
			r.noteOutcome(err)
		}
		store(section)
		return nil
	})
}

// noteOutcome keeps what a call to EC2 shows of the login and the endpoint. The caller holds the lock.
func (r *reader) noteOutcome(err error) {
	switch {
	case loginRefused(err):
		r.badLogin = unusableLogin(ec2Name, err)
	case unanswered(err):
		r.silent = unusableLogin(ec2Name, err)
	default:
		r.answered = true
	}
}

func readWhole[T any](ctx context.Context, r *reader, into *cloud.Section[T], wanted bool, call func(context.Context) (T, error)) {
	if wanted && into.Status == cloud.NotAsked {
		attempt(ctx, r, ec2Name, call, func(section cloud.Section[T]) { *into = section })
	}
}

// readKeyed fills in the keys that a map lacks, so many to a call. One that a
// successful call does not return gets the zero value.
func readKeyed[T any](ctx context.Context, r *reader, service string, into *map[string]cloud.Section[T], keys []string, perCall int,
	call func(context.Context, []string) (map[string]T, error),
) {
	r.mu.Lock()
	keys = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(keys))), func(key string) bool {
		return (*into)[key].Status != cloud.NotAsked
	})
	r.mu.Unlock()
	for some := range slices.Chunk(keys, perCall) {
		ask := func(ctx context.Context) (map[string]T, error) { return call(ctx, some) }
		attempt(ctx, r, service, ask, func(found cloud.Section[map[string]T]) {
			for _, key := range some {
				source.Put(into, key, cloud.Section[T]{Status: found.Status, Reason: found.Reason, Data: found.Data[key]})
			}
		})
	}
}
