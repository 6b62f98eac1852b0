package rule

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
)

// A Reader takes the gaps and the assumptions of the facts that are read with it.
// A rule's Reader is its Pass.
type Reader interface {
	Unchecked(reason Reason, about ...*apply.Instance)
	Assume(assumption string)
}

// Aside is a Reader that drops all gaps. It is for what cannot make a plan pass:
// wording, advice, notes, and the choice between two sources of the same fact.
var Aside Reader = aside{}

type aside struct{}

func (aside) Unchecked(Reason, ...*apply.Instance) {}
func (aside) Assume(string)                        {}

// A Fact is a value, or the reason why there is none. The zero Fact has no value.
type Fact[T any] struct {
	value T
	known bool
	// basis is nil for a value that rests on no assumption.
	basis *record
}

// Known returns a fact that has this value.
func Known[T any](value T) Fact[T] { return Fact[T]{value: value, known: true} }

// Unknown returns a fact that has no value.
func Unknown[T any](reason Reason) Fact[T] {
	return Fact[T]{basis: &record{gaps: []recordedGap{{reason: reason}}}}
}

// Read returns a section of the snapshot as a fact. What completes "... could not
// be read", and denied is the cure if the cloud refused it.
func Read[T any](section cloud.Section[T], what string, denied Cure) Fact[T] {
	if section.OK() {
		return Known(section.Data)
	}
	return Unknown[T](Unread{What: what, Status: section.Status, Why: section.Why(), IfDenied: denied})
}

// Derive returns what follows from other facts. If the function meets an unknown,
// or files a gap itself, its result is dropped and the fact has those reasons.
func Derive[T any](derive func(r Reader) T) Fact[T] {
	basis := &record{}
	value := derive(basis)
	switch {
	case len(basis.gaps) > 0:
		return Fact[T]{basis: basis}
	case len(basis.assumptions) > 0:
		return Fact[T]{value: value, known: true, basis: basis}
	}
	return Known(value)
}

// Map is Derive for what follows from one fact.
func Map[T, U any](fact Fact[T], convert func(T) U) Fact[U] {
	if !fact.known {
		return Fact[U]{basis: fact.basis}
	}
	return Fact[U]{value: convert(fact.value), known: true, basis: fact.basis}
}

// Get returns the value. If there is none, it files the gap with the reader, as one
// about these instances.
func (f Fact[T]) Get(r Reader, about ...*apply.Instance) (value T, known bool) {
	if f.basis != nil {
		for _, assumption := range f.basis.assumptions {
			r.Assume(assumption)
		}
	}
	for _, reason := range f.reasons() {
		r.Unchecked(reason, about...)
	}
	return f.value, f.known
}

// Missing is for the rule not-found. It returns what the plan names and the cloud
// lacks, if that is why there is no value. Any other reason is filed as in Get.
func (f Fact[T]) Missing(r Reader, about ...*apply.Instance) (missing []Missing) {
	for _, reason := range f.reasons() {
		if absent, is := reason.(Missing); is {
			missing = append(missing, absent)
		} else {
			r.Unchecked(reason, about...)
		}
	}
	return missing
}

func (f Fact[T]) reasons() []Reason {
	if f.known {
		return nil
	}
	if f.basis == nil {
		return []Reason{neverLookedUp}
	}
	reasons := make([]Reason, len(f.basis.gaps))
	for i, gap := range f.basis.gaps {
		reasons[i] = gap.reason
	}
	return reasons
}

// A Partial is the result of work that several rules need and that goes on past an
// unknown, such as placing the pods that are known. It keeps the gaps that it met.
type Partial[T any] struct {
	value T
	basis *record
}

// Collect does such work once.
func Collect[T any](work func(r Reader) T) Partial[T] {
	basis := &record{}
	return Partial[T]{value: work(basis), basis: basis}
}

// Get returns the result, and files each of its gaps with the reader.
func (p Partial[T]) Get(r Reader) T {
	if p.basis == nil {
		r.Unchecked(neverLookedUp)
		return p.value
	}
	for _, gap := range p.basis.gaps {
		r.Unchecked(gap.reason, gap.about...)
	}
	for _, assumption := range p.basis.assumptions {
		r.Assume(assumption)
	}
	return p.value
}

// A record is a Reader that keeps what it is told, for the rules that ask later.
type record struct {
	gaps        []recordedGap
	assumptions []string
}

type recordedGap struct {
	reason Reason
	about  []*apply.Instance
}

func (r *record) Unchecked(reason Reason, about ...*apply.Instance) {
	r.gaps = append(r.gaps, recordedGap{reason: reason, about: about})
}

func (r *record) Assume(assumption string) {
	if !slices.Contains(r.assumptions, assumption) {
		r.assumptions = append(r.assumptions, assumption)
	}
}
