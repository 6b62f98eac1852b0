// Package gce reads Compute Engine, and never writes to it.
package gce

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// A Source is a cloud.Source for Compute Engine. The zero value is ready for use.
type Source struct {
	// Progress, if not nil, is told in a few words what is being read.
	Progress func(string)

	// pauses, if not nil, replaces throttlePauses.
	pauses   []time.Duration
	sessions map[cloud.GCESelector]*session
}

// Read implements cloud.Source.
func (s *Source) Read(ctx context.Context, query cloud.Query, into *cloud.Snapshot) error {
	for _, q := range query.GCE {
		if err := s.read(ctx, q, query.GCE, entry(into, q.Selector)); err != nil {
			return err
		}
	}
	return nil
}

func entry(snapshot *cloud.Snapshot, selector cloud.GCESelector) *cloud.GCE {
	for _, known := range snapshot.GCE {
		if known.Selector == selector {
			return known
		}
	}
	made := &cloud.GCE{
		Selector: selector,
		Project:  variable("GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"),
		Region:   variable("GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"),
		Zone:     variable("GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"),
	}
	snapshot.GCE = append(snapshot.GCE, made)
	return made
}

func (s *Source) read(ctx context.Context, q cloud.GCEQuery, all []cloud.GCEQuery, into *cloud.GCE) error {
	q.Scopes, q.Disks, q.Instances = lacking(q.Scopes, into.Scopes), lacking(q.Disks, into.Disks), lacking(q.Instances, into.Instances)
	q.Templates, q.MachineTypes = lacking(q.Templates, into.Templates), lacking(q.MachineTypes, into.MachineTypes)
	q.Images, q.Zones = lacking(q.Images, into.Images), lacking(q.Zones, into.Zones)
	if len(slices.Concat(q.Scopes, q.Disks, q.Instances, q.Templates, q.MachineTypes, q.Images, q.Zones)) == 0 {
		return nil
	}
	if s.Progress != nil {
		s.Progress("Compute Engine")
	}
	c := s.sessionFor(ctx, q, all, into)
	var group errgroup.Group
	start := func(read func()) { group.Go(func() error { read(); return nil }) }
	start(func() { store(&into.Scopes, fetch[apiScope](ctx, c, c.endpoint, q.Scopes), (*apiScope).data) })
	start(func() {
		store(&into.Templates, fetch[apiTemplate](ctx, c, c.endpoint, q.Templates), (*apiTemplate).data)
	})
	start(func() {
		store(&into.MachineTypes, fetch[apiMachineType](ctx, c, c.endpoint, q.MachineTypes), (*apiMachineType).data)
	})
	start(func() { store(&into.Images, fetch[apiImage](ctx, c, c.endpoint, q.Images), (*apiImage).data) })
	start(func() { c.readZones(ctx, q.Zones, into) })
	start(func() { c.readDisksAndInstances(ctx, q, into) })
	_ = group.Wait()
	if q.Optional {
		return nil
	}
	return c.unusable()
}

// sessionFor logs in once for each selector. An optional query borrows the login
// of a provider block if there is one.
func (s *Source) sessionFor(ctx context.Context, q cloud.GCEQuery, all []cloud.GCEQuery, into *cloud.GCE) *session {
	if at := slices.IndexFunc(all, func(other cloud.GCEQuery) bool { return !other.Optional }); q.Optional && at >= 0 {
		if all[at].Selector.Project != "" {
			into.Project = all[at].Selector.Project
		}
		if borrowed := s.sessions[all[at].Selector]; borrowed != nil {
			return borrowed
		}
		q.Login = all[at].Login
	}
	if s.sessions[q.Selector] == nil {
		if s.sessions == nil {
			s.sessions = map[cloud.GCESelector]*session{}
		}
		s.sessions[q.Selector] = newSession(ctx, q, s.pauses)
	}
	return s.sessions[q.Selector]
}

func lacking[T any](paths []string, have map[string]T) (missing []string) {
	for _, path := range paths {
		if _, has := have[path]; !has {
			missing = append(missing, path)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func store[A, T any](into *map[string]cloud.Section[*T], replies map[string]cloud.Section[*A], convert func(*A) *T) {
	for path, reply := range replies {
		section := cloud.Section[*T]{Status: reply.Status, Reason: reply.Reason}
		if reply.Data != nil {
			section.Data = convert(reply.Data)
		}
		source.Put(into, path, section)
	}
}

func (c *session) readZones(ctx context.Context, projects []string, into *cloud.GCE) {
	for _, project := range projects {
		listed, err := list[apiZone](ctx, c, c.endpoint, "projects/"+project+"/zones", url.Values{})
		zones := map[string]string{}
		for name, zone := range listed {
			zones[name] = zone.Status
		}
		source.Put(&into.Zones, project, source.SectionOf(zones, err))
	}
}

// readDisksAndInstances also reads each disk's users, which alone know their mode.
func (c *session) readDisksAndInstances(ctx context.Context, q cloud.GCEQuery, into *cloud.GCE) {
	inFull := func(path string) string { return strings.Replace(path, "projects//", "projects/"+into.Project+"/", 1) }
	var paths, solidState []string
	for _, path := range q.Disks {
		paths = append(paths, inFull(path))
	}
	disks := fetch[apiDisk](ctx, c, c.endpoint, paths)
	for path, disk := range disks {
		if disk.Data == nil {
			continue
		}
		for _, user := range disk.Data.Users {
			q.Instances = append(q.Instances, pathOf(user))
		}
		if nameOf(disk.Data.Type) == "pd-ssd" {
			solidState = append(solidState, path)
		}
	}
	store(&into.Instances, fetch[apiInstance](ctx, c, c.endpoint, lacking(q.Instances, into.Instances)), (*apiInstance).data)
	beta := fetch[apiBetaDisk](ctx, c, c.beta(), solidState)
	for _, asked := range q.Disks {
		path := inFull(asked)
		section := cloud.Section[*cloud.GCEDisk]{Status: disks[path].Status, Reason: disks[path].Reason}
		if disk := disks[path].Data; disk != nil {
			section.Data = disk.data(path, into.Instances)
			section.Data.MultiWriterUnread = beta[path].Reason
			if seen := beta[path].Data; seen != nil {
				section.Data.MultiWriter = &seen.MultiWriter
			}
		}
		source.Put(&into.Disks, asked, section)
	}
}

var errNotFound = errors.New("the Compute API answered 404 Not Found")
