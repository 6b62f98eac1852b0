package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/quota"
	"github.com/tffit/tffit/preflight/report"
)

// A Holding is a volume that allows Max holders at a time, with those that it
// has and those that the plan gives it.
type Holding struct {
	// Label names the volume in a sentence, and Type is its type, if known.
	Label, Type string
	// Volume and Machine are the cloud's nouns, by default "volume" and "server".
	Volume, Machine string
	Max             int64
	Present         []Holder
	Wanted          []Attacher
	// Unconfirmed means that Max is not certain, so that going over is a risk.
	Unconfirmed bool
	// Error is as in report.Finding. Fix is for a volume with too many holders.
	Error, Fix string
	// Summary and Evidence, if set, say more of a volume with too many holders.
	Summary, Evidence string
	Remedies          []Remedy
}

// A Holder is a present attachment of a volume.
type Holder struct {
	// Name completes "is attached to ...".
	Name string
	// Managed means that this configuration made the attachment.
	Managed bool
	// Leaves, if not nil, ends it: by its destroy if it has one, else by its update.
	Leaves *Instance
	// Alone marks a holder that admits no other, such as a writer among readers.
	Alone bool
}

// An Attacher attaches a volume at its create or update.
type Attacher struct {
	Instance *Instance
	// Count is the number of attachments, if more than one, as for a group.
	Count int64
	// Alone is as in Holder.
	Alone bool
}

// Holders judges a holding. It reports a volume that something else holds as
// VolumeNotAvailable, and one that this configuration holds as
// MultiAttachConflict. It returns whether every order fits.
func (c *Check) Holders(h Holding) bool {
	h.Volume, h.Machine = cmp.Or(h.Volume, "volume"), cmp.Or(h.Machine, "server")
	limit, wanted, staying := h.limit()
	result := quota.Judge(c.Graph, limit)
	if result.Outcome == quota.Fits {
		return true
	}
	var about []*Instance
	for _, attacher := range h.Wanted {
		about = append(about, attacher.Instance)
	}
	about = slices.Compact(about)
	if result.Takes <= h.Max && slices.ContainsFunc(about, (*Instance).StateInDoubt) {
		c.Unchecked(VolumeNotAvailable, h.Label+" is in use, but maybe by this configuration's own attachment", StateCure, about...)
		return false
	}
	finding := &Finding{About: about, Remedies: h.Remedies, Finding: report.Finding{
		Rule: MultiAttachConflict, Severity: report.SeverityFail, Failing: result.Failing, FailingMax: result.FailingMax, Error: h.Error,
	}}
	h.explain(finding, result, wanted+staying)
	if h.Unconfirmed {
		finding.Severity = report.SeverityRisk
	}
	c.Merge(finding)
	return false
}

// limit also counts the new attachments, and the present ones that stay.
func (h Holding) limit() (limit quota.Limit, wanted, staying int64) {
	limit.Max = h.Max
	weight := map[bool]int64{false: 1, true: h.Max}
	for _, attacher := range h.Wanted {
		count := max(attacher.Count, 1)
		wanted += count
		limit.Claims = append(limit.Claims, quota.Claim{Step: attacher.Instance.Take, Amount: count * weight[attacher.Alone]})
	}
	for _, holder := range h.Present {
		limit.Used += weight[holder.Alone]
		if holder.Leaves == nil {
			staying++
			continue
		}
		limit.Claims = append(limit.Claims, quota.Claim{Step: holder.Leaves.Freeing(), Amount: -weight[holder.Alone]})
	}
	return limit, wanted, staying
}

func (h Holding) explain(finding *Finding, result quota.Result, attachments int64) {
	var foreign []string
	var foreignUse int64
	for _, holder := range h.Present {
		if !holder.Managed && holder.Leaves == nil {
			foreign, foreignUse = append(foreign, holder.Name), foreignUse+1
			if holder.Alone {
				foreignUse += h.Max
			}
		}
	}
	allows := "one holder"
	if h.Max > 1 {
		allows = fmt.Sprintf("%d holders", h.Max)
	}
	if slices.ContainsFunc(h.Present, func(p Holder) bool { return p.Alone }) ||
		slices.ContainsFunc(h.Wanted, func(a Attacher) bool { return a.Alone }) {
		allows = "no other holder beside a writer"
	}
	// Others are to blame if they leave no room, or if all would fit without them.
	blamed := len(foreign) > 0 && result.End > h.Max && (foreignUse >= h.Max || result.End-foreignUse <= h.Max)
	switch {
	case blamed:
		finding.Rule = VolumeNotAvailable
		finding.Summary = fmt.Sprintf("a %s is held by %s outside this configuration", h.Volume, withArticle(h.Machine))
		finding.Evidence = []string{fmt.Sprintf("%s is attached to %s.", h.Label, List(foreign))}
		finding.Fix = "Detach it there first, or import the attachment if it is the one meant."
	case result.End > h.Max:
		often := "several times"
		if h.Max > 1 {
			often = "more often"
		}
		finding.Cause, finding.Fix = Shortage, h.Fix
		finding.Summary = cmp.Or(h.Summary, fmt.Sprintf("a %s that allows %s is attached %s", h.Volume, allows, often))
		finding.Evidence = []string{fmt.Sprintf("%s, of type %s, would have %d attachments.", h.Label, cmp.Or(h.Type, "unknown"), attachments)}
	case result.Outcome == quota.Over:
		finding.Cause = Order
		finding.Summary = fmt.Sprintf("a %s is attached to its new %s before it leaves the old one", h.Volume, h.Machine)
		finding.Evidence = []string{fmt.Sprintf("%s allows %s, and %s.", h.Label, allows, h.whyLate())}
		finding.Fix = "Make the detach come first: apply it alone, with -target."
		if h.createsFirst() {
			finding.Fix = "Remove create_before_destroy from the attachment, and from what depends on it."
		}
	default:
		finding.Severity, finding.Cause = report.SeverityRisk, Order
		finding.Summary = fmt.Sprintf("a %s may be attached to its new %s before it leaves the old one", h.Volume, h.Machine)
		finding.Evidence = []string{fmt.Sprintf("Nothing orders the detach of %s before its new attachment, and a detach is the slower.", h.Label)}
	}
	if h.Evidence != "" && result.End > h.Max {
		finding.Evidence = append(finding.Evidence, h.Evidence)
	}
}

func (h Holding) createsFirst() bool {
	return slices.ContainsFunc(h.Present, func(p Holder) bool { return p.Leaves != nil && p.Leaves.CreateFirst })
}

func (h Holding) whyLate() string {
	if h.createsFirst() {
		return "create_before_destroy keeps the old attachment until the new one exists"
	}
	return "the detach waits for the new attachment"
}

func withArticle(noun string) string {
	if slices.Contains([]byte("aeiou"), noun[0]) {
		return "an " + noun
	}
	return "a " + noun
}
