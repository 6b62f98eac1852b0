package openstack

import (
	"cmp"
	"os"
	"strconv"
	"strings"
)

// arguments are those of a provider block.
type arguments map[string]string

// variables lists where the provider looks for an argument that is not set,
// if that is not OS_ and the argument's name.
var variables = map[string][]string{
	"region":      {"OS_REGION_NAME"},
	"user_name":   {"OS_USERNAME"},
	"tenant_id":   {"OS_TENANT_ID", "OS_PROJECT_ID"},
	"tenant_name": {"OS_TENANT_NAME", "OS_PROJECT_NAME"},
	"token":       {"OS_TOKEN", "OS_AUTH_TOKEN"},
	"cacert_file": {"OS_CACERT"},
}

// get returns an argument as the provider sees it.
func (a arguments) get(name string) string {
	value := a[name]
	for _, variable := range variables[name] {
		value = cmp.Or(value, os.Getenv(variable))
	}
	if variables[name] == nil {
		value = cmp.Or(value, os.Getenv("OS_"+strings.ToUpper(name)))
	}
	return value
}

func isTrue(text string) bool {
	value, _ := strconv.ParseBool(text)
	return value
}
