package quota

import "github.com/tffit/tffit/preflight/internal/order"

// Ranks keep the kinds of step apart by more than any amount.
const rankGap = 1 << 50

// freesFirst is the kindest order: frees, then takes that lead to a free, then
// the other takes, small ones first.
func (l *ledger) freesFirst() []float64 {
	ranks := l.graph.Ranks()
	leadsToFree := l.graph.Ancestors(l.frees...)
	for _, take := range l.takes {
		ranks[take] = 2*rankGap + float64(l.amounts[take])
		if leadsToFree[take] {
			ranks[take] -= rankGap
		}
	}
	for _, free := range l.frees {
		ranks[free] = 0
	}
	return ranks
}

// takesFirst is the harshest order: large takes first, and frees last.
func (l *ledger) takesFirst() []float64 {
	ranks := l.graph.Ranks()
	for _, take := range l.takes {
		ranks[take] = max(rankGap-float64(l.amounts[take]), 0)
	}
	for _, free := range l.frees {
		ranks[free] = 2 * rankGap
	}
	return ranks
}

// refusals counts the takes that are refused in one order. Those that a refusal
// blocks are skipped, not refused.
func (l *ledger) refusals(ranks []float64) (refused int) {
	walk, used := l.graph.Walk(ranks), l.used
	for step := walk.Next(); step != order.None; step = walk.Next() {
		amount := l.amounts[step]
		if amount > 0 && used+amount > l.max {
			refused++
			continue
		}
		used += amount
		walk.Done(step)
	}
	return refused
}

// Finding the lowest peak is NP-hard, so only this many takes are searched.
const mostSearched = 14

// searchOrders looks for an order that stays within the limit, given that the
// end does. Takes that lead to no free can wait until the end, and frees never
// gain by waiting, so only the other takes are permuted.
func (l *ledger) searchOrders() (succeeds, complete bool) {
	leadsToFree := l.graph.Ancestors(l.frees...)
	var takes []order.Step
	bit := map[order.Step]uint32{}
	for _, take := range l.takes {
		if leadsToFree[take] {
			bit[take], takes = 1<<(len(takes)%32), append(takes, take)
		}
	}
	if len(takes) > mostSearched {
		return false, false
	}
	needs := make([]uint32, l.graph.Len())
	for _, step := range l.graph.Sorted() {
		for _, first := range l.graph.Before(step) {
			needs[step] |= needs[first] | bit[first]
		}
	}
	changes := map[uint32]int64{}
	for _, free := range l.frees {
		changes[needs[free]] += l.amounts[free]
	}
	for _, take := range takes {
		changes[bit[take]] += l.amounts[take]
	}
	reachable := make([]bool, 1<<len(takes))
	reachable[0] = true
	for set := range reachable {
		if !reachable[set] {
			continue
		}
		done, used := uint32(set), l.used
		for required, amount := range changes {
			if required&^done == 0 {
				used += amount
			}
		}
		for _, take := range takes {
			if needs[take]&^done == 0 && used+l.amounts[take] <= l.max {
				reachable[done|bit[take]] = true
			}
		}
	}
	return reachable[len(reachable)-1], true
}
