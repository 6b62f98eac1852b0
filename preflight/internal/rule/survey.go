package rule

import (
	"math"

	"github.com/tffit/tffit/preflight/internal/fit"
	"github.com/tffit/tffit/preflight/report"
)

// A Survey is the room for one kind of thing, if nothing else were placed.
type Survey struct {
	Label string
	// Room is nil if nothing limits it.
	Room *int
	Rows []fit.Row

	placing *Placing
}

// Survey tells how often something with these offers fits now.
func (p *Placing) Survey(label string, offers []fit.Offer) Survey {
	alone := &fit.Problem{Bins: p.Bins, Stocks: p.Stocks, Shapes: []fit.Shape{{Offers: offers}}}
	room, rows := fit.Survey(alone, 0)
	survey := Survey{Label: label, Rows: rows, placing: p}
	if room < math.MaxInt32 {
		survey.Room = &room
	}
	return survey
}

// HasRoomFor reports whether so many fit.
func (s Survey) HasRoomFor(count int) bool { return s.Room == nil || *s.Room >= count }

// Table draws up the rows for the class that most often runs out.
func (s Survey) Table() *report.Places { return s.placing.Table(s.Rows) }

// Explain words the reason that some places without room have in common.
func (s Survey) Explain(tally fit.Tally) string { return s.placing.ExplainTally(tally) }

// Stranded compares the room in the places with that in one place as large as all.
// It is nil if that would hold no more.
func (s Survey) Stranded() *report.Stranded {
	free := map[string]int64{}
	need := map[string]int64{}
	for _, row := range s.Rows {
		for _, supply := range row.Supplies {
			if supply.Shared {
				free[supply.Class] = max(free[supply.Class], supply.Free)
			} else {
				free[supply.Class] += supply.Free
			}
			need[supply.Class] = supply.Need
		}
	}
	pooled := int64(math.MaxInt32)
	for class := range need {
		pooled = min(pooled, free[class]/need[class])
	}
	class := scarcest(s.Rows)
	if need[class] == 0 || s.HasRoomFor(int(pooled)) {
		return nil
	}
	return &report.Stranded{
		Resource: class,
		Unit:     s.placing.Units[class],
		Amount:   free[class] - int64(*s.Room)*need[class],
		Servers:  int(pooled) - *s.Room,
	}
}
