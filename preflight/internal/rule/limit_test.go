package rule

import (
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
)

func TestADoubtCostsTheVerdictOnlyWhereItCouldTurnIt(t *testing.T) {
	for _, c := range []struct {
		name                     string
		sure, doubted, uncounted int64
		want                     string
	}{
		{name: "room for both", sure: 1, doubted: 1, want: "pass"},
		{name: "a take that may not happen", sure: 2, doubted: 1, want: "gap"},
		{name: "over whatever happens", sure: 3, doubted: 1, want: "fail"},
		{name: "a free that may not happen", sure: 3, doubted: -1, want: "gap"},
		{name: "a free that would not do", sure: 4, doubted: -1, want: "fail"},
		{name: "use that may count", sure: 2, uncounted: 1, want: "gap"},
		{name: "room even if it counts", sure: 1, uncounted: 1, want: "pass"},
	} {
		change := &plan.Change{Action: plan.Create, Block: &plan.Block{}}
		check := NewCheck(apply.New([]*plan.Plan{{Changes: []*plan.Change{change}}}, apply.Phase{}), &cloud.Snapshot{}, Full)
		taker := check.Instances[0]
		limit := Limit{Max: 3, Used: 1, Uncounted: c.uncounted, Doubt: unseen}
		limit.Claims.Take(taker, c.sure)
		limit.Claims.Add(Claim{Instance: taker, Step: taker.Take, Amount: c.doubted, Doubt: unseen})
		check.Pass(QuotaExceeded).Limit(limit)

		outcomes := map[[2]int]string{{0, 0}: "pass", {0, 1}: "gap", {1, 0}: "fail"}
		if got := outcomes[[2]int{len(check.Findings), len(check.Gaps)}]; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
