package cloud_test

import (
	"testing"

	"github.com/tffit/tffit/cloud"
)

func TestFindOpenStack(t *testing.T) {
	type selector = cloud.OpenStackSelector
	east := &cloud.OpenStack{Name: "prod", Region: "east", Project: "demo", Selectors: []selector{{}}}
	west := &cloud.OpenStack{Name: "prod", Region: "west", Project: "demo", Selectors: []selector{{Alias: "dr", Region: "west"}}}
	snapshot := &cloud.Snapshot{OpenStack: []*cloud.OpenStack{east, west}}
	for name, c := range map[string]struct {
		selector selector
		want     *cloud.OpenStack
	}{
		"as it was saved":        {selector{}, east},
		"the only one possible":  {selector{Region: "west"}, west},
		"by its alias":           {selector{Alias: "dr"}, west},
		"either of two":          {selector{Cloud: "prod"}, nil},
		"another cloud":          {selector{Cloud: "test", Region: "east"}, nil},
		"another project":        {selector{Region: "east", ProjectName: "other"}, nil},
		"an alias never read":    {selector{Alias: "ops", Region: "east"}, nil},
		"an endpoint never read": {selector{AuthURL: "https://keystone.invalid", Region: "east"}, nil},
	} {
		if got := snapshot.FindOpenStack(c.selector); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
