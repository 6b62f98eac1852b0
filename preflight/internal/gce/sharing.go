package gce

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

const inUseError = "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE"

// likelyLimits has the holders that a shared disk is thought to allow, by its type or
// its access mode.
var likelyLimits = map[string]int64{"pd-balanced": 10, "pd-ssd": 100, "READ_WRITE_MANY": 8, "READ_ONLY_MANY": 2500}

// A sharing is a disk with its present and its new holders. Both rules on holders judge
// it, and each reports only its own kind of finding.
type sharing struct {
	*disk
	present []holder
	// repeated has the attachments that are in wanted already.
	wanted, repeated []*attachment
}

type holder struct {
	rule.Holder
	mode rule.Fact[string]
}

func (d *demand) sharings(r rule.Reader) (all []*sharing) {
	byDisk := map[link]*sharing{}
	seen := map[pair]bool{}
	d.eachNamedDisk(r, func(a *attachment, attached *disk) {
		if d.isThereAlready(a, attached) {
			return
		}
		s := byDisk[attached.link]
		if s == nil {
			s = &sharing{disk: attached, present: d.holdersOf(a.Instance, attached)}
			byDisk[attached.link] = s
			all = append(all, s)
		}
		joined := pair{attached.link, a.to.link}
		if seen[joined] && a.to.link.collection == instances {
			s.repeated = append(s.repeated, a)
		} else {
			s.wanted = append(s.wanted, a)
		}
		seen[joined] = true
	})
	return all
}

func (d *demand) holdersOf(asker *apply.Instance, held *disk) (holders []holder) {
	for _, user := range held.users {
		on := parseLink(user.Instance, instances, held.place)
		h := d.holdOf(pair{held.link, on})
		name := fmt.Sprintf("%s (%s)", on, cmp.Or(user.Mode, "mode unknown"))
		mode := rule.Known(user.Mode)
		// A disk with several users has no writer, or else allows them.
		if user.Mode == "" && len(held.users) == 1 {
			mode = rule.Then(d.instance(asker, on), func(*cloud.GCEInstance) rule.Fact[string] {
				return rule.Unknown[string](userDisagrees(held))
			})
		}
		holders = append(holders, holder{Holder: rule.Holder{Name: name, Managed: h.managed, Leaves: h.leaves}, mode: mode})
	}
	return holders
}

// holding takes a function that tells by its mode whether a holder admits no other.
func (s *sharing) holding(most int64, alone func(mode rule.Fact[string]) bool) rule.Holding {
	h := rule.Holding{Label: s.String(), Volume: "disk", Machine: "instance", Max: most, Error: inUseError}
	h.Type, _ = s.diskType.Get(rule.Aside)
	for _, a := range s.wanted {
		h.Wanted = append(h.Wanted, rule.Attacher{Instance: a.Instance, Count: a.to.count, Alone: alone(a.mode)})
	}
	for _, present := range s.present {
		present.Alone = alone(present.mode)
		h.Present = append(h.Present, present.Holder)
	}
	return h
}

// limited returns the holding with a plain limit, whatever the modes.
func (s *sharing) limited(most int64) rule.Holding {
	return s.holding(most, func(rule.Fact[string]) bool { return false })
}

func (s *sharing) holders() int64 {
	count := int64(len(s.present))
	for _, a := range s.wanted {
		count += a.to.count
	}
	return count
}

func (s *sharing) judge(pass *rule.Pass) {
	r := rule.About(pass, s.wanted[0].Instance)
	// force_attach takes a regional disk from whoever has it. If it is not known, it may.
	if len(s.present) > 0 && slices.ContainsFunc(s.wanted, func(a *attachment) bool {
		forced, known := a.force.Get(r)
		return forced || !known
	}) {
		s.present = nil
	}
	if s.holders() <= 1 {
		return
	}
	diskType, known := s.diskType.Get(r)
	switch {
	case !known:
	case isHyperdisk(diskType):
		s.judgeHyperdisk(pass, r)
	case rule.Is(s.multiWriter, true):
		pass.Assume("the machine types and zones that share a disk for writing support that")
		h := s.limited(2)
		h.Evidence = "multi_writer allows two."
		h.Fix = "Use a Hyperdisk with access_mode READ_WRITE_MANY."
		pass.Holders(h)
	case s.judgeWriters(pass, r):
		s.judgeLikelyLimit(pass, likelyLimits[diskType])
	}
}

func (s *sharing) judgeHyperdisk(pass *rule.Pass, r rule.Reader) {
	accessMode, known := s.accessMode.Get(r)
	switch {
	case !known:
	case likelyLimits[accessMode] > 0:
		pass.Assume("the machine types that share a Hyperdisk support that")
		s.judgeLikelyLimit(pass, likelyLimits[accessMode])
	default:
		h := s.limited(1)
		h.Evidence = "Its access_mode is READ_WRITE_SINGLE."
		h.Fix = "Give each instance its own disk, or the disk an access_mode that shares it."
		pass.Holders(h)
	}
}

// judgeWriters reports whether a Persistent Disk never has a writer beside another holder.
func (s *sharing) judgeWriters(pass *rule.Pass, r rule.Reader) bool {
	atWorst := s.holding(s.holders(), func(mode rule.Fact[string]) bool {
		text, known := mode.Get(rule.Aside)
		return !known || text == readWrite
	})
	if atWorst.Fits(pass.Apply) {
		return true
	}
	// What multi_writer would allow is no fail while that is not known.
	if s.limited(2).Fits(pass.Apply) {
		_, known := s.multiWriter.Get(r)
		if !known {
			return false
		}
	}
	atBest := s.holding(s.holders(), func(mode rule.Fact[string]) bool { return rule.Is(mode, readWrite) })
	atBest.Summary = "a disk is shared while an instance writes to it"
	atBest.Evidence = "A Persistent Disk can be shared only if every attachment is READ_ONLY, and the default is READ_WRITE."
	atBest.Fix = `Set mode = "READ_ONLY" on every attachment, or give each instance its own disk.`
	atBest.Remedies = readOnlyRemedy(s)
	if pass.Holders(atBest) {
		// It hangs on the modes that are not known.
		for _, a := range s.wanted {
			a.mode.Get(r)
		}
		for _, present := range s.present {
			present.mode.Get(r)
		}
	}
	return false
}

func (s *sharing) judgeLikelyLimit(pass *rule.Pass, likely int64) {
	if likely == 0 {
		return
	}
	h := s.limited(likely)
	h.Unconfirmed = true
	h.Evidence = fmt.Sprintf("The limit is thought to be %d, which is not confirmed.", likely)
	h.Error = ""
	h.Fix = "Share several copies of the disk."
	pass.Holders(h)
}
