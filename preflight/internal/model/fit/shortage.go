package fit

import (
	"cmp"
	"slices"
	"strings"
)

// A Shortage explains why items of one shape find no place.
type Shortage struct {
	Shape int
	// Wanted counts the shape's items. Room is how many would fit if they were
	// alone: after all releases if even that is too little, and else before any.
	Wanted, Room int
	// Reasons counts the bins by why they turned down the first item lost.
	Reasons []Tally
	// Rows describes each bin, for the same moment as Room.
	Rows []Row
}

// A Tally counts the bins that turned an item down for one reason.
type Tally struct {
	// Either Refusal says why they are ruled out, or Class what they lack.
	Refusal, Class string
	Bins           int
	// Need and MostFree are amounts of Class.
	Need, MostFree int64
}

// A Row is the room for one shape in one bin.
type Row struct {
	Bin, Fits int
	// Refusal says why the bin is ruled out. If it is not, LimitedBy is the
	// class that runs out first.
	Refusal, LimitedBy string
	Supplies           []Supply
}

// A Supply is what a bin has of a class that the shape needs.
type Supply struct {
	Class                string
	Need, Capacity, Free int64
	// Shared means that other bins draw on it too.
	Shared bool
}

// tally records the reasons while the state is as the lost item met it.
func (r *replayer) tally(item Item) []Tally {
	var tallies []Tally
	for bin, offer := range r.Shapes[item.Shape].Offers {
		found := Tally{Refusal: offer.Refusal}
		if found.Refusal == "" {
			found.Refusal = r.refusal(item, bin)
		}
		if at := r.lacking(item.Shape, bin); found.Refusal == "" && at >= 0 {
			need := offer.Needs[at]
			found.Class, found.Need = r.Stocks[need.From[0]].Class, need.Amount
			for _, stock := range need.From {
				found.MostFree = max(found.MostFree, r.state.Free[stock])
			}
		}
		at := slices.IndexFunc(tallies, func(t Tally) bool { return t.Refusal == found.Refusal && t.Class == found.Class })
		if at < 0 {
			at, tallies = len(tallies), append(tallies, found)
		}
		tallies[at].Bins++
		tallies[at].MostFree = max(tallies[at].MostFree, found.MostFree)
	}
	// Ruled out comes before full, since freeing room would not cure it.
	slices.SortFunc(tallies, func(a, b Tally) int {
		return cmp.Or(strings.Compare(a.Class, b.Class), b.Bins-a.Bins, strings.Compare(a.Refusal, b.Refusal))
	})
	return tallies
}

func (r *replayer) shortages(afterReleases bool) []Shortage {
	free := r.now
	if afterReleases {
		free = r.best
	}
	var shortages []Shortage
	for shape, losses := range r.losses {
		if losses == 0 {
			continue
		}
		shortage := Shortage{
			Shape: shape, Wanted: int(r.counts[shape]), Room: int(min(r.room(shape, free), plenty)), Reasons: r.reasons[shape],
		}
		for bin, offer := range r.Shapes[shape].Offers {
			shortage.Rows = append(shortage.Rows, r.row(bin, offer, free))
		}
		shortages = append(shortages, shortage)
	}
	slices.SortStableFunc(shortages, func(a, b Shortage) int { return r.losses[b.Shape] - r.losses[a.Shape] })
	return shortages
}

// Survey returns how many of a shape fit now, in all and bin by bin.
func Survey(problem *Problem, shape int) (room int, rows []Row) {
	b := newBounds(problem)
	for bin, offer := range b.Shapes[shape].Offers {
		rows = append(rows, b.row(bin, offer, b.now))
	}
	return int(min(b.room(shape, b.now), plenty)), rows
}

// Rooms returns how many of each shape would fit alone, after all releases.
func Rooms(problem *Problem) []int64 {
	b := newBounds(problem)
	rooms := make([]int64, len(b.Shapes))
	for shape := range rooms {
		rooms[shape] = b.room(shape, b.best)
	}
	return rooms
}

func (b *bounds) row(bin int, offer Offer, free []int64) Row {
	row := Row{Bin: bin, Fits: int(offer.slots(free)), Refusal: offer.Refusal}
	if offer.Refusal != "" {
		return row
	}
	for _, need := range offer.Needs {
		supply := Supply{Class: b.Stocks[need.From[0]].Class, Need: need.Amount}
		for _, stock := range need.From {
			supply.Capacity += b.Stocks[stock].Capacity
			supply.Shared = supply.Shared || b.shared[stock]
			supply.Free += max(free[stock], 0)
		}
		if row.LimitedBy == "" && need.slots(free) == int64(row.Fits) {
			row.LimitedBy = supply.Class
		}
		row.Supplies = append(row.Supplies, supply)
	}
	return row
}
