package fit

import (
	"cmp"
	"math"
	"slices"
)

// alwaysFits holds if each shape keeps a slot however the others are placed,
// before any release.
func (b *bounds) alwaysFits() bool {
	free, ok := b.withoutShared()
	if !ok || !b.comparable() {
		return false
	}
	moves := make([]bool, len(b.Shapes))
	for _, item := range b.Items {
		moves[item.Shape] = moves[item.Shape] || item.Moves
	}
	for s, count := range b.counts {
		if count == 0 {
			continue
		}
		var room, largest, lost int64
		for _, offer := range b.Shapes[s].Offers {
			slots := offer.slots(free)
			room, largest = room+slots, max(largest, slots)
		}
		if moves[s] {
			room -= largest
		}
		for t := range b.Shapes {
			if t != s {
				lost += b.counts[t] * b.mostWorth(t, s)
			}
		}
		if b.Shapes[s].Constrained || count > room || count+lost > room && count+b.lostToAmounts(s, free) > room {
			return false
		}
	}
	return true
}

// withoutShared returns the free stock with shared stocks made boundless, if
// each of them could serve every item that may draw on it.
func (b *bounds) withoutShared() ([]int64, bool) {
	if !slices.Contains(b.shared, true) {
		return b.now, true
	}
	left := slices.Clone(b.now)
	for shape, count := range b.counts {
		most := map[int]int64{}
		b.eachStock(shape, func(_, stock int, amount int64) {
			if b.shared[stock] {
				most[stock] = max(most[stock], amount)
			}
		})
		for stock, amount := range most {
			left[stock] -= count * amount
		}
	}
	for stock, shared := range b.shared {
		if shared && left[stock] < 0 {
			return nil, false
		} else if shared {
			left[stock] = math.MaxInt64 >> 16
		}
	}
	return left, true
}

// mostWorth is the most slots of s that one of t can take away.
func (b *bounds) mostWorth(t, s int) (worth int64) {
	if b.counts[t] == 0 {
		return 0
	}
	for bin, theirs := range b.Shapes[t].Offers {
		ours := b.Shapes[s].Offers[bin]
		if ours.Refusal != nil || theirs.Refusal != nil {
			continue
		}
		for _, need := range ours.Needs {
			var taken int64
			for _, other := range theirs.Needs {
				if slices.ContainsFunc(other.From, func(i int) bool { return !b.shared[i] && slices.Contains(need.From, i) }) {
					taken += (other.Amount + need.Amount - 1) / need.Amount
				}
			}
			worth = max(worth, taken)
		}
	}
	return worth
}

// lostToAmounts bounds the slots of s that the other shapes can take away, from
// their total amounts. A bin's first slot goes only once its leftover is used up.
func (b *bounds) lostToAmounts(s int, free []int64) (lost int64) {
	cheapest := map[string]int64{}
	for _, offer := range b.Shapes[s].Offers {
		slots := offer.slots(free)
		for _, need := range offer.Needs {
			if slots == 0 {
				break
			}
			if len(need.From) > 1 {
				return plenty
			}
			class, cost := b.Stocks[need.From[0]].Class, min(free[need.From[0]]-slots*need.Amount+1, need.Amount)
			cheapest[class] = min(cmp.Or(cheapest[class], cost), cost)
		}
	}
	taken := map[string]int64{}
	for t, count := range b.counts {
		most := map[string]int64{}
		for _, offer := range b.Shapes[t].Offers {
			for i, need := range offer.Needs {
				class := b.Stocks[need.From[0]].Class
				if slices.ContainsFunc(offer.Needs[:i], func(n Need) bool { return b.Stocks[n.From[0]].Class == class }) {
					return plenty
				}
				most[class] = max(most[class], need.Amount)
			}
		}
		for class, amount := range most {
			if t != s {
				taken[class] += count * amount
			}
		}
	}
	for class, cost := range cheapest {
		lost += taken[class] / cost
	}
	return lost
}
