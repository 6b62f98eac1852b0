package openstack

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// takenOnTrust reports whether only an unrefreshed state says that a server or
// volume exists. If it is gone, a real plan creates it again.
func takenOnTrust(instance *model.Instance) bool {
	return instance.Plan.Unrefreshed && (instance.Action == plan.NoOp || instance.Action == plan.Update) &&
		(instance.Is(serverType) || instance.Is(volumeTypes...))
}

func askToConfirm(q *cloud.OpenStackQuery, instance *model.Instance) {
	if instance.Is(serverType) {
		q.Servers = true
	} else {
		q.Volumes = true
	}
}

func checkState(c *model.Check) {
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
		if c.ReadableOr(listing, model.PlanIncomplete, what+" that the state names", "check a plan instead", instance) && !listed {
			c.Unchecked(model.PlanIncomplete, goneReason(instance), goneCure, instance)
		}
	}
}

const goneCure = "check a plan instead, or refresh the state first"

func goneReason(instance *model.Instance) string {
	return fmt.Sprintf("the state holds %s, but the cloud does not, so a real plan would create it again", instance.Address.Resource())
}

// heldInState returns what an unrefreshed state holds under the id or name that
// the user gives, or nil.
func (t *target) heldInState(user *model.Instance, wanted string) *model.Instance {
	if !user.Plan.Unrefreshed {
		return nil
	}
	for _, held := range t.check.Instances {
		kept := held.Action == plan.NoOp || held.Action == plan.Update
		named := held.Before.Get("name").Text() == wanted && held.Is(keyPairType, flavorType, imageType, networkType, volumeTypeType)
		if held.Plan == user.Plan && kept && !held.Address.Data && (named || held.Before.Get("id").Text() == wanted) {
			return held
		}
	}
	return nil
}
