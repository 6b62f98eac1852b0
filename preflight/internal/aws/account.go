package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// An account is what the snapshot holds of one account in one region. Each look-up
// also records its own question.
type account struct {
	saved *cloud.AWS
	// unreached, if not nil, is why nothing is known of it.
	unreached rule.Reason
	// query names no login.
	query cloud.AWSQuery
}

// An objectKind is a sort of object that EC2 describes.
type objectKind struct {
	noun string
	// action describes it, and missing is the error code if there is no such object.
	action, missing string
}

var (
	aVolume      = objectKind{"volume", "DescribeVolumes", "InvalidVolume.NotFound"}
	anInstance   = objectKind{"instance", "DescribeInstances", "InvalidInstanceID.NotFound"}
	anImage      = objectKind{"image", "DescribeImages", "InvalidAMIID.NotFound"}
	aSnapshot    = objectKind{"snapshot", "DescribeSnapshots", "InvalidSnapshot.NotFound"}
	aSubnet      = objectKind{"subnet", "DescribeSubnets", "InvalidSubnetID.NotFound"}
	anInterface  = objectKind{"network interface", "DescribeNetworkInterfaces", "InvalidNetworkInterfaceID.NotFound"}
	aTemplate    = objectKind{"launch template", "DescribeLaunchTemplateVersions", "InvalidLaunchTemplateId.NotFound"}
	aZone        = objectKind{"zone", "DescribeAvailabilityZones", "InvalidZone.NotFound"}
	aType        = objectKind{"instance type", "DescribeInstanceTypes", "Unsupported"}
	anOffering   = objectKind{noun: "instance type offering", action: "DescribeInstanceTypeOfferings"}
	aReservation = objectKind{noun: "Capacity Reservation", action: "DescribeCapacityReservations"}
)

func (k objectKind) absent(id, evidence string) rule.Missing {
	return rule.Missing{Noun: k.noun, Name: id, Error: k.missing, Evidence: evidence}
}

func read[T any](a *account, kind objectKind, section cloud.Section[T]) rule.Fact[T] {
	switch {
	case a.unreached != nil:
		return rule.Unknown[T](a.unreached)
	case section.OK():
		return rule.Read(section, "", rule.Cure{})
	}
	return rule.Read(section, fmt.Sprintf("the %ss of %s", kind.noun, a.saved.Region), rule.Grant("ec2:"+kind.action))
}

// ask adds a key to the questions, and returns its answer so far.
func ask[T any](questions *[]string, answers map[string]cloud.Section[T], key string) cloud.Section[T] {
	// Many instances ask the same in a row. Other repeats are removed at the end.
	if len(*questions) == 0 || (*questions)[len(*questions)-1] != key {
		*questions = append(*questions, key)
	}
	return answers[key]
}

// The look-ups by id give nil if there is no such object.

func (a *account) volume(id string) rule.Fact[*cloud.AWSVolume] {
	return read(a, aVolume, ask(&a.query.Volumes, a.saved.Volumes, id))
}

func (a *account) instance(id string) rule.Fact[*cloud.AWSInstance] {
	return read(a, anInstance, ask(&a.query.Instances, a.saved.Instances, id))
}

func (a *account) instanceType(name string) rule.Fact[*cloud.AWSInstanceType] {
	return read(a, aType, ask(&a.query.InstanceTypes, a.saved.InstanceTypes, name))
}

func (a *account) image(id string) rule.Fact[*cloud.AWSImage] {
	return read(a, anImage, ask(&a.query.Images, a.saved.Images, id))
}

func (a *account) subnet(id string) rule.Fact[*cloud.AWSSubnet] {
	return read(a, aSubnet, ask(&a.query.Subnets, a.saved.Subnets, id))
}

func (a *account) snapshotSize(id string) rule.Fact[*int64] {
	return read(a, aSnapshot, ask(&a.query.Snapshots, a.saved.Snapshots, id))
}

func (a *account) interfaceZone(id string) rule.Fact[*string] {
	return read(a, anInterface, ask(&a.query.Interfaces, a.saved.Interfaces, id))
}

// template takes a launch template's id or name, ":" and its version.
func (a *account) template(key string) rule.Fact[*cloud.AWSTemplate] {
	return read(a, aTemplate, ask(&a.query.Templates, a.saved.Templates, key))
}

// existing has no value if there is no such object.
func existing[T any](a *account, kind objectKind, id string, lookUp func(string) rule.Fact[*T]) rule.Fact[*T] {
	return rule.Then(lookUp(id), func(object *T) rule.Fact[*T] {
		if object == nil {
			return rule.Unknown[*T](kind.absent(id, fmt.Sprintf("There is no %s %s in %s.", kind.noun, id, a.saved.Region)))
		}
		return rule.Known(object)
	})
}

// typeInUse is for an instance type that is known to exist.
func (a *account) typeInUse(name string) rule.Fact[*cloud.AWSInstanceType] {
	return rule.Then(a.instanceType(name), func(described *cloud.AWSInstanceType) rule.Fact[*cloud.AWSInstanceType] {
		if described == nil {
			return rule.Unknown[*cloud.AWSInstanceType](typeNotDescribed(name))
		}
		return rule.Known(described)
	})
}

// offerings returns the zones that offer an instance type.
func (a *account) offerings(name string) rule.Fact[[]string] {
	return read(a, anOffering, ask(&a.query.Offerings, a.saved.Offerings, name))
}

func (a *account) zones() rule.Fact[[]cloud.AWSZone] {
	a.query.Zones = true
	return read(a, aZone, a.saved.Zones)
}

func (a *account) zoneNames() rule.Fact[[]string] {
	return rule.Map(a.zones(), func(zones []cloud.AWSZone) (names []string) {
		for _, zone := range zones {
			names = append(names, zone.Name)
		}
		return names
	})
}

func (a *account) storage() rule.Fact[map[string]cloud.AWSStorage] {
	a.query.Storage = true
	return read(a, aVolume, a.saved.Storage)
}

func (a *account) running() rule.Fact[[]cloud.AWSUse] {
	a.query.Running = true
	return read(a, anInstance, a.saved.Running)
}

// reserved returns the unused places in the Capacity Reservations.
func (a *account) reserved() rule.Fact[[]cloud.AWSUse] {
	a.query.Reserved = true
	if a.saved.Reserved.Status != cloud.Absent {
		return read(a, aReservation, a.saved.Reserved)
	}
	return rule.Derive(func(r rule.Reader) []cloud.AWSUse {
		r.Assume("there are no unused Capacity Reservations; the EC2 endpoint does not list them")
		return nil
	})
}

// A quota is one limit of Service Quotas.
type quota struct {
	// key is as in cloud.AWS.Quotas, and title completes "the ... quota".
	key, title, unit string
	// errorCode is what a request over it gets.
	errorCode string
	// scale is the number of units in one of those of Service Quotas.
	scale float64
	// mark is part of the quota's name there, which shows that the code is right.
	mark string
}

// limit returns a quota's value, in the unit of Service Quotas.
func (a *account) limit(q quota) rule.Fact[float64] {
	section := ask(&a.query.Quotas, a.saved.Quotas, q.key)
	if a.unreached != nil {
		return rule.Unknown[float64](a.unreached)
	}
	what := fmt.Sprintf("the %s quota of %s", q.title, a.saved.Region)
	denied := rule.Grant("servicequotas:GetServiceQuota and servicequotas:GetAWSDefaultServiceQuota")
	return rule.Then(rule.Read(section, what, denied), func(found cloud.AWSQuota) rule.Fact[float64] {
		if found.Name != "" && !strings.Contains(strings.ToLower(found.Name), strings.ToLower(q.mark)) {
			return rule.Unknown[float64](misnamedQuota(q, found.Name))
		}
		return rule.Known(found.Value)
	})
}

// questions returns all that has been looked up, once each.
func (a *account) questions() cloud.AWSQuery {
	q := a.query
	for _, keys := range []*[]string{
		&q.Volumes, &q.Instances, &q.InstanceTypes, &q.Images, &q.Subnets,
		&q.Snapshots, &q.Interfaces, &q.Templates, &q.Offerings, &q.Quotas,
	} {
		*keys = slices.Compact(slices.Sorted(slices.Values(*keys)))
	}
	return q
}
