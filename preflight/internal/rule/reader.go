package rule

import (
	"slices"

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

// About returns a Reader that files every gap as one about this instance too.
func About(r Reader, instance *apply.Instance) Reader { return aboutOne{Reader: r, instance: instance} }

type aboutOne struct {
	Reader
	instance *apply.Instance
}

func (a aboutOne) Unchecked(reason Reason, about ...*apply.Instance) {
	a.Reader.Unchecked(reason, append(slices.Clip(about), a.instance)...)
}

// A Watch is a Reader that passes all on to another, and tells whether a gap came by.
type Watch struct {
	Reader
	MetGap bool
}

// Unchecked implements Reader.
func (w *Watch) Unchecked(reason Reason, about ...*apply.Instance) {
	w.MetGap = true
	w.Reader.Unchecked(reason, about...)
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
