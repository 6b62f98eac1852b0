package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A target is one account in one region, with what the plans ask of it.
type target struct {
	*cloud.AWS
	// unread means that the snapshot lacks the target, so that AWS is empty.
	unread    bool
	check     *model.Check
	query     cloud.AWSQuery
	instances []*model.Instance
	members   map[*model.Instance]bool
	// owners has the instances that manage existing objects, by the objects' ids.
	owners map[string]*model.Instance
	// managedAttachments is keyed by the ids of the volume and the instance.
	managedAttachments map[[2]string]*model.Instance

	launches    []*launch
	launchOf    map[*model.Instance]*launch
	disks       []plannedDisk
	attachments []*attachment
	// volumes and machines are keyed by an id, or by the instance that makes one.
	volumes  map[any]*volume
	machines map[any]*machine
	excesses []excess
}

// targets sorts the instances by where they apply, leaving out the targets from
// which the plans take nothing.
func targets(c *model.Check) (list []*target) {
	bySelector := map[cloud.AWSSelector]*target{}
	for instance, login := range logins(c.Apply) {
		if login.unknown != "" {
			if concerns(instance) {
				c.Unchecked(model.QuotaExceeded, fmt.Sprintf("%s of %s is not known, so tffit cannot log in as it does", login.unknown, describe(login.selector)),
					"give the HCL with --config-dir, or set it to a constant or a plain variable", instance)
			}
			continue
		}
		t := bySelector[login.selector]
		if t == nil {
			found := c.Snapshot.FindAWS(login.selector)
			at := slices.IndexFunc(list, func(t *target) bool { return t.AWS == found })
			if at < 0 {
				at, list = len(list), append(list, newTarget(c, found, login))
			}
			t, bySelector[login.selector] = list[at], list[at]
		}
		t.add(instance)
	}
	return slices.DeleteFunc(list, func(t *target) bool { return !slices.ContainsFunc(t.instances, concerns) })
}

func newTarget(c *model.Check, found *cloud.AWS, l login) *target {
	t := &target{
		AWS: found, unread: found == nil, check: c, query: cloud.AWSQuery{Selector: l.selector, Login: l.arguments},
		members: map[*model.Instance]bool{}, owners: map[string]*model.Instance{}, managedAttachments: map[[2]string]*model.Instance{},
		launchOf: map[*model.Instance]*launch{}, volumes: map[any]*volume{}, machines: map[any]*machine{},
	}
	if t.unread {
		t.AWS = &cloud.AWS{}
	}
	return t
}

func (t *target) add(instance *model.Instance) {
	t.instances, t.members[instance] = append(t.instances, instance), true
	if id := idOf(instance); id != "" {
		t.owners[id] = instance
	}
	if before := instance.Before; instance.Is(attachmentType) {
		t.managedAttachments[[2]string{before.Get("volume_id").Text(), before.Get("instance_id").Text()}] = instance
	}
}

// idOf returns the id of the volume, machine or template that an instance has now.
func idOf(instance *model.Instance) string {
	switch {
	case instance.Is(spotRequestType):
		return instance.Before.Get("spot_instance_id").Text()
	case instance.Is(volumeType, instanceType, templateType):
		return instance.Before.Get("id").Text()
	}
	return ""
}

// concerns reports whether the instance is a reason to read its target.
func concerns(instance *model.Instance) bool { return takes(instance) || takenOnTrust(instance) }

func (t *target) concerned() []*model.Instance {
	return slices.DeleteFunc(slices.Clone(t.instances), func(instance *model.Instance) bool { return !concerns(instance) })
}

// takes reports whether the change can be refused for want of something.
func takes(instance *model.Instance) bool {
	switch {
	case !instance.Is(consumers...):
		return false
	case instance.Is(powerType):
		return (instance.Action.Creates() || instance.Changed("state")) && instance.After.Get("state").Text() != "stopped"
	case instance.Action != plan.Update:
		return instance.Action.Creates()
	case instance.Is(volumeType):
		return slices.ContainsFunc([]string{"size", "type", "iops", "throughput"}, instance.Changed)
	case instance.Is(groupType):
		before, _ := instance.Before.Get("desired_capacity").Int()
		after, known := groupSize(instance)
		return !known || after > before || refreshes(instance)
	case instance.Is(instanceType):
		_, _, modified := rootChange(instance)
		return modified || instance.Changed("instance_type")
	}
	return false
}

// inRightAccount guards against a login that is not the provider's, as when plan
// JSON hides a dynamic assume_role block. It records the demand if all is well.
func (t *target) inRightAccount() bool {
	for _, instance := range t.instances {
		const accountField = 4
		arn := strings.Split(instance.Before.Get("arn").Text(), ":")
		if len(arn) > accountField && arn[accountField] != "" && t.Account != "" && arn[accountField] != t.Account {
			t.check.Unchecked(model.QuotaExceeded,
				fmt.Sprintf("%s is in account %s, but the login is for account %s", instance.Address.Resource(), arn[accountField], t.Account),
				"use the credentials that will apply, and give the HCL with --config-dir", t.concerned()...)
			return false
		}
	}
	for _, instance := range t.instances {
		if takes(instance) || instance.Action == plan.Delete && instance.Is(consumers...) {
			t.check.Judge(instance)
		}
	}
	return true
}

// questions returns all that the rules have looked up.
func (t *target) questions() cloud.AWSQuery {
	q := t.query
	for _, keys := range []*[]string{
		&q.Volumes, &q.Instances, &q.InstanceTypes, &q.Images, &q.Subnets, &q.Snapshots, &q.Interfaces, &q.Templates, &q.Offerings, &q.Quotas,
	} {
		slices.Sort(*keys)
		*keys = slices.Compact(*keys)
	}
	return q
}

// ask looks a key up, and notes it as a question.
func ask[T any](questions *[]string, answers map[string]cloud.Section[T], key string) cloud.Section[T] {
	if n := len(*questions); n == 0 || (*questions)[n-1] != key {
		*questions = append(*questions, key)
	}
	return answers[key]
}
