package rule

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/report"
)

// A Way is one of the two runs of BothWays.
type Way struct {
	optimistic bool
	doubts     []Reason
}

// Each doubt is a line in the report, and a few are enough to act on.
const mostDoubts = 3

// Optimistic records a doubt, and reports whether this run settles it in the
// plan's favour. The other run must settle it against the plan.
func (w *Way) Optimistic(doubt Reason) bool {
	if len(w.doubts) < mostDoubts {
		text := doubt.String()
		if !slices.ContainsFunc(w.doubts, func(other Reason) bool { return other.String() == text }) {
			w.doubts = append(w.doubts, doubt)
		}
	}
	return w.optimistic
}

// Or returns the value. If there is none, it returns the worst or the best that it
// could be, as the way demands.
func (f Fact[T]) Or(way *Way, worst, best T) T {
	if f.known {
		return f.value
	}
	for _, reason := range f.reasons() {
		way.Optimistic(reason)
	}
	if way.optimistic {
		return best
	}
	return worst
}

// A Judgement is the result of BothWays. Pass.Settle reports it.
type Judgement struct {
	// Findings stand however the doubts turn out.
	Findings []*Finding
	// undecided are those that stand only if the doubts turn out badly.
	undecided []*Finding
	doubts    []Reason
}

// Fits reports whether nothing was found, however the doubts turn out.
func (j Judgement) Fits() bool { return len(j.Findings)+len(j.undecided) == 0 }

// BothWays judges with every doubt against the plan. If that finds nothing, the
// doubts do not matter. Otherwise it judges again with every doubt in the plan's
// favour, and only what that run finds too is no guess. The judge may return nil
// findings, which are skipped.
func BothWays(judge func(way *Way) []*Finding) Judgement {
	run := func(way *Way) []*Finding {
		return slices.DeleteFunc(judge(way), func(f *Finding) bool { return f == nil })
	}
	pessimistic := &Way{}
	worst := run(pessimistic)
	if len(worst) == 0 || len(pessimistic.doubts) == 0 {
		return Judgement{Findings: worst}
	}
	best := run(&Way{optimistic: true})
	undecided := slices.DeleteFunc(worst, func(f *Finding) bool {
		return f.Severity == report.SeverityNote || slices.ContainsFunc(best, f.confirmedBy)
	})
	return Judgement{Findings: best, undecided: undecided, doubts: pessimistic.doubts}
}

// confirmedBy reports whether the other finding is as grave, and is about some of
// the same instances.
func (f *Finding) confirmedBy(other *Finding) bool {
	severity := cmp.Or(other.Severity, report.SeverityFail)
	if other.Rule != f.Rule || severity != report.SeverityFail && severity != f.Severity {
		return false
	}
	return slices.ContainsFunc(other.About, func(instance *apply.Instance) bool {
		return slices.Contains(f.About, instance)
	})
}

// Settle reports the findings that stand, and files a gap for each that hangs on a
// doubt. A finding that names another rule is left for that rule to settle.
func (p *Pass) Settle(judgement Judgement) {
	ours := func(f *Finding) bool { return f.Rule == "" || f.Rule == p.Kind.Name }
	for _, finding := range judgement.Findings {
		if ours(finding) {
			p.Report(finding)
		}
	}
	for _, finding := range judgement.undecided {
		if !ours(finding) {
			continue
		}
		for _, doubt := range judgement.doubts {
			p.Unchecked(Undecided{Question: cmp.Or(finding.Question, finding.Summary), Doubt: doubt}, finding.About...)
		}
	}
}
