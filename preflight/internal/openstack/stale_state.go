package openstack

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// takenOnTrust picks the servers and volumes that only an unrefreshed state vouches for.
func takenOnTrust(instance *model.Instance) bool {
	return instance.TakenOnTrust() && (instance.Is(serverType) || instance.Is(volumeTypes...))
}

func askToConfirm(q *cloud.OpenStackQuery, instance *model.Instance) {
	if instance.Is(serverType) {
		q.Servers = true
	} else {
		q.Volumes = true
	}
}

func checkState(c *model.Check) {
	if !slices.ContainsFunc(c.Instances, takenOnTrust) {
		return
	}
	for instance, selector := range selectors(c.Apply) {
		if !takenOnTrust(instance) {
			continue
		}
		found, id := c.Snapshot.FindOpenStack(selector), instance.Before.Get("id").Text()
		if found == nil {
			found = &cloud.OpenStack{}
		}
		var listing model.Section = found.Volumes
		what, listed := "the volumes", slices.ContainsFunc(found.Volumes.Data, func(v cloud.Volume) bool { return v.ID == id })
		if instance.Is(serverType) {
			listing, what, listed = found.Servers, "the servers", slices.ContainsFunc(found.Servers.Data, func(s cloud.Server) bool { return s.ID == id })
		}
		c.Confirm(instance, listing, what, listed)
	}
}

// heldInState returns what an unrefreshed state holds under the id or name that
// the user gives, or nil.
func (t *target) heldInState(user *model.Instance, wanted string) *model.Instance {
	if !user.Plan.Unrefreshed {
		return nil
	}
	for _, held := range t.check.Instances {
		named := held.Before.Get("name").Text() == wanted && held.Is(keyPairType, flavorType, imageType, networkType, volumeTypeType)
		if held.Plan == user.Plan && held.TakenOnTrust() && !held.Address.Data && (named || held.Before.Get("id").Text() == wanted) {
			return held
		}
	}
	return nil
}
