package demand_test

import (
	"testing"

	"github.com/tffit/tffit/preflight/internal/openstack/demand"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestEveryTypeOfTheProviderHasARow(t *testing.T) {
	ruletest.EveryTypeHasARow(t, "testdata/resource_types.txt", demand.RoleOf)
}
