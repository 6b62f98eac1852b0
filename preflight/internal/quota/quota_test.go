package quota

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/tffit/tffit/preflight/internal/order"
	"github.com/tffit/tffit/preflight/internal/order/ordertest"
)

func TestMain(m *testing.M) { ordertest.Main(m, 3000) }

func TestAgreesWithEveryOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		graph := ordertest.Graph(t, rapid.IntRange(1, 6).Draw(t, "steps"))
		limit := Limit{Max: rapid.Int64Range(0, 10).Draw(t, "max"), Used: rapid.Int64Range(0, 12).Draw(t, "used")}
		for step := range graph.Len() {
			limit.Claims = append(limit.Claims, Claim{Step: order.Step(step), Amount: rapid.Int64Range(-4, 4).Draw(t, "amount")})
		}
		orders, failed, peak := ordertest.Orders(graph), 0, int64(0)
		for _, steps := range orders {
			used, highest := limit.Used, int64(0)
			for _, step := range steps {
				if used += limit.Claims[step].Amount; limit.Claims[step].Amount > 0 {
					highest = max(highest, used)
				}
			}
			if peak = max(peak, highest); highest > limit.Max {
				failed++
			}
		}
		want := Race
		switch failed {
		case 0:
			want = Fits
		case len(orders):
			want = Over
		}
		got := Judge(graph, limit)
		if got.Outcome != want {
			t.Fatalf("outcome %v, but %d of %d orders fail", got.Outcome, failed, len(orders))
		}
		if want != Fits && limit.Used <= limit.Max && got.Peak != peak {
			t.Fatalf("peak %d, want %d", got.Peak, peak)
		}
		if want != Fits && got.Failing < 1 {
			t.Fatalf("%d failing in an outcome that is not a fit", got.Failing)
		}
	})
}

func TestJudge(t *testing.T) {
	take := func(step order.Step, amount int64) Claim { return Claim{Step: step, Amount: amount} }
	for _, test := range []struct {
		name    string
		edges   [][2]order.Step
		limit   Limit
		want    Outcome
		failing int
	}{
		{"no limit", nil, Limit{-1, 5, []Claim{take(0, 9)}}, Fits, 0},
		{"exactly full", nil, Limit{4, 2, []Claim{take(0, 1), take(1, 1)}}, Fits, 0},
		{"the fewest that fail are the largest", nil, Limit{4, 0, []Claim{take(0, 2), take(1, 2), take(2, 4)}}, Over, 1},
		{"what a refusal blocks does not fail", [][2]order.Step{{0, 1}, {1, 2}}, Limit{0, 0, []Claim{take(0, 1), take(1, 1), take(2, 1)}}, Over, 1},
		{"delete then create when full", [][2]order.Step{{0, 1}}, Limit{1, 1, []Claim{take(0, -1), take(1, 1)}}, Fits, 0},
		{"create then delete when full", [][2]order.Step{{1, 0}}, Limit{1, 1, []Claim{take(0, -1), take(1, 1)}}, Over, 1},
		{"an unrelated delete", nil, Limit{1, 1, []Claim{take(0, -1), take(1, 1)}}, Race, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			graph := &order.Graph{}
			for range 3 {
				graph.Add(0)
			}
			for _, edge := range test.edges {
				graph.Require(edge[0], edge[1])
			}
			graph.Seal()
			if got := Judge(graph, test.limit); got.Outcome != test.want || got.Failing != test.failing {
				t.Errorf("got %+v, want outcome %v with %d failing", got, test.want, test.failing)
			}
		})
	}
}
