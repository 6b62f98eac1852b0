package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/report"
)

// A Placing is a question for the fit engine, with the words to report it in.
type Placing struct {
	fit.Problem
	Rule string
	// Thing and Place are nouns, such as "server" and "host".
	Thing, Place string
	// Owners has the instance of each item, and Labels a text for each shape,
	// such as "db.large (16 VCPU, 64 GiB)".
	Owners []*Instance
	Labels []string
	// Units gives the unit of each class that has one, as in report.Places.
	Units map[string]string
	Error string
	Stage Stage
}

// Add adds one item of a shape, placed at the instance's create or update.
func (p *Placing) Add(instance *Instance, item fit.Item) {
	item.Step = instance.Take
	p.Items, p.Owners = append(p.Items, item), append(p.Owners, instance)
	p.Parallelism = max(p.Parallelism, instance.Parallelism)
}

// AddStock adds a stock and returns its index.
func (p *Placing) AddStock(class string, capacity, free int64) int {
	p.Stocks = append(p.Stocks, fit.Stock{Class: class, Capacity: capacity, Free: free})
	return len(p.Stocks) - 1
}

// AddShape adds a shape and returns its index.
func (p *Placing) AddShape(label string, shape fit.Shape) int {
	p.Shapes, p.Labels = append(p.Shapes, shape), append(p.Labels, label)
	return len(p.Shapes) - 1
}

// Place judges a placing. It returns the finding, if any, without reporting it,
// so that the caller can add to it or doubt it.
func (c *Check) Place(p *Placing) (*Finding, fit.Result) {
	p.Graph, p.Brief, p.Hasty = c.Graph, c.Brief, c.Hasty
	result := fit.Judge(&p.Problem)
	if result.Outcome == fit.Fits {
		return nil, result
	}
	finding := &Finding{Stage: p.Stage, Cause: Order, Finding: report.Finding{
		Rule: p.Rule, Severity: report.SeverityFail, Error: p.Error, Failing: result.Failing, FailingMax: result.FailingMax,
		Summary: fmt.Sprintf("%d of %s will find no %s", result.Failing, Count(len(p.Items), p.Thing), p.Place),
	}}
	if result.FailingMax > result.Failing {
		finding.Summary = fmt.Sprintf("%d to %d of %s will find no %s", result.Failing, result.FailingMax, Count(len(p.Items), p.Thing), p.Place)
	}
	if result.Outcome == fit.Race {
		finding.Severity = report.SeverityRisk
		finding.Summary = fmt.Sprintf("up to %d of %s may find no %s, depending on the order",
			result.FailingMax, Count(len(p.Items), p.Thing), p.Place)
	}
	if result.Lacking {
		finding.Cause = Shortage
	}
	if !result.Proved {
		finding.Basis, finding.OrdersTried, finding.OrdersFailed = report.Replayed, result.Tried, result.Failed
	}
	for i, owner := range p.Owners {
		short := c.Brief || slices.ContainsFunc(result.Shortages, func(s fit.Shortage) bool { return s.Shape == p.Items[i].Shape })
		if short && (i == 0 || owner != p.Owners[i-1] || !slices.Contains(finding.About, owner)) {
			finding.About = append(finding.About, owner)
		}
	}
	if !c.Brief && finding.Cause == Order {
		finding.Tiers = p.tiers()
	}
	const mostExplained = 3
	for _, shortage := range result.Shortages[:min(len(result.Shortages), mostExplained)] {
		finding.Evidence = append(finding.Evidence, p.explain(shortage)...)
	}
	if len(result.Shortages) > 0 {
		finding.Evidence = append(finding.Evidence, p.explainOrder(result)...)
		finding.Places = p.Table(result.Shortages[0].Rows)
	}
	return finding, result
}

func (p *Placing) tiers() (tiers [][]*Instance) {
	rooms, byRoom := fit.Rooms(&p.Problem), map[int64][]*Instance{}
	for i, item := range p.Items {
		byRoom[rooms[item.Shape]] = append(byRoom[rooms[item.Shape]], p.Owners[i])
	}
	for _, room := range slices.Sorted(maps.Keys(byRoom)) {
		tiers = append(tiers, byRoom[room])
	}
	return tiers
}

func (p *Placing) explain(s fit.Shortage) []string {
	room := fmt.Sprintf("%d x %s wanted, room for %d", s.Wanted, p.Labels[s.Shape], s.Room)
	if s.Room >= s.Wanted {
		room = fmt.Sprintf("%d x %s wanted; there is room for %d, but not once all else is taken into account",
			s.Wanted, p.Labels[s.Shape], s.Room)
	}
	lines := []string{room + "."}
	if class := scarcest(s.Rows); s.Room < s.Wanted && class != "" {
		var free, need, fits int64
		for _, row := range s.Rows {
			if supply, ok := supplyOf(row, class); ok && !supply.Shared && row.LimitedBy == class {
				free, need, fits = free+supply.Free, supply.Need, fits+int64(row.Fits)
			}
		}
		if need > 0 && free/need > fits {
			lines = append(lines, fmt.Sprintf("The %ss have %s free, but in pieces too small for this %s.",
				p.Place, cmp.Or(p.withUnit(free, class), fmt.Sprintf("%d %s", free, class)), p.Thing))
		}
	}
	var reasons []string
	for _, tally := range s.Reasons {
		reason := tally.Refusal
		if reason == "" {
			reason = fmt.Sprintf("short of %s (need %s, most free %s)", tally.Class,
				Amount(tally.Need, p.Units[tally.Class]), Amount(tally.MostFree, p.Units[tally.Class]))
		}
		if capped, isCap := strings.CutPrefix(tally.Class, Cap); isCap {
			reason = capped
		}
		reasons = append(reasons, fmt.Sprintf("%d %s", tally.Bins, reason))
	}
	if len(reasons) == 0 {
		return append(lines, fmt.Sprintf("There is no %s at all.", p.Place))
	}
	return append(lines, fmt.Sprintf("The first to fail meets %s: %s.", Count(len(p.Bins), p.Place), strings.Join(reasons, ", ")))
}

func (p *Placing) withUnit(amount int64, class string) string {
	if p.Units[class] == "" {
		return ""
	}
	if p.Units[class] == "MiB" && amount > 10<<10 {
		amount -= amount % 1024 // A total reads better in whole GiB.
	}
	return Amount(amount, p.Units[class])
}

// Cap starts the class of a stock that stands for a rule. The rest of the class
// is the reason to show where that stock runs out.
const Cap = "cap:"

func (p *Placing) explainOrder(result fit.Result) []string {
	switch {
	case result.Outcome == fit.Race && len(p.Releases) > 0:
		return []string{"The creates race each other, and the destroys that make room."}
	case result.Outcome == fit.Race:
		return []string{fmt.Sprintf("The %ss that arrive first decide what room is left.", p.Thing)}
	case !result.Lacking && len(p.Releases) > 0:
		return []string{"The room that the plan frees comes too late."}
	case !result.Proved:
		return []string{fmt.Sprintf("An ideal packing might hold them, but the scheduler places each %s by itself.", p.Thing)}
	case result.FailingMax > result.Failing:
		return []string{fmt.Sprintf("The order in which the %ss arrive decides how many are left out.", p.Thing)}
	}
	return nil
}

// Table draws up the rows for the class that most often runs out.
func (p *Placing) Table(rows []fit.Row) *report.Places {
	class := scarcest(rows)
	table := &report.Places{Kind: p.Place, Resource: class, Unit: p.Units[class], Rows: []report.Place{}}
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b fit.Row) int {
		return cmp.Or(b.Fits-a.Fits, strings.Compare(a.Refusal, b.Refusal))
	})
	const mostRows = 20
	table.Omitted = max(len(rows)-mostRows, 0)
	for _, row := range rows[:len(rows)-table.Omitted] {
		supply, _ := supplyOf(row, class)
		table.Rows = append(table.Rows, report.Place{
			Name: p.Bins[row.Bin], Fits: row.Fits, LimitedBy: strings.TrimPrefix(cmp.Or(row.Refusal, row.LimitedBy), Cap),
			Capacity: supply.Capacity, Used: supply.Capacity - supply.Free, Planned: int64(row.Fits) * supply.Need,
		})
	}
	return table
}

func scarcest(rows []fit.Row) (class string) {
	counts := map[string]int{}
	for _, row := range rows {
		name := row.LimitedBy
		if strings.HasPrefix(name, Cap) {
			name = row.Supplies[0].Class
		}
		if name != "" && !strings.HasPrefix(name, Cap) {
			if counts[name]++; counts[name] > counts[class] {
				class = name
			}
		}
	}
	return class
}

func supplyOf(row fit.Row, class string) (fit.Supply, bool) {
	at := slices.IndexFunc(row.Supplies, func(s fit.Supply) bool { return s.Class == class })
	if at < 0 {
		return fit.Supply{}, false
	}
	return row.Supplies[at], true
}
