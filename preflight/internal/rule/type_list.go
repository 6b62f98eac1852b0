package rule

import "strings"

// A TypeList is a set of resource types. A provider with a thousand of them is listed
// by service where none of a service's types takes anything.
type TypeList struct {
	prefix          string
	services, types map[string]bool
}

// NewTypeList takes two lists of words. With the prefix "aws_", the service "s3" stands
// for aws_s3 and every type that starts with aws_s3_, and the type "ec2_tag" for
// aws_ec2_tag.
func NewTypeList(prefix, services, types string) TypeList {
	setOf := func(words string) map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	}
	return TypeList{prefix: prefix, services: setOf(services), types: setOf(types)}
}

// RoleOf is for a type that has no row of its own: PassedOver if the list has it,
// NoRow if it has the list's prefix all the same, and else Foreign.
func (l TypeList) RoleOf(resourceType string) Role {
	name, own := strings.CutPrefix(resourceType, l.prefix)
	service, _, _ := strings.Cut(name, "_")
	switch {
	case !own:
		return Foreign
	case l.types[name] || l.services[service]:
		return PassedOver
	}
	return NoRow
}
