package rule

import (
	"iter"
	"slices"

	"github.com/tffit/tffit/preflight/internal/apply"
)

// References has all that instances name and that must exist for the apply to succeed.
type References struct{ all []reference }

type reference struct {
	user *apply.Instance
	// found has no value if the thing is missing, or if that cannot be told.
	found Fact[bool]
}

// Require records that the user needs what the fact stands for, and returns the fact.
func Require[T any](references *References, user *apply.Instance, fact Fact[T]) Fact[T] {
	if !fact.known {
		references.all = append(references.all, reference{user: user, found: Fact[bool]{basis: fact.basis}})
	}
	return fact
}

// Missing yields what the cloud lacks, with the instance that names it. Where it cannot
// be told whether something exists, it files the gap with the reader.
func (r *References) Missing(reader Reader) iter.Seq2[*apply.Instance, Missing] {
	return func(yield func(*apply.Instance, Missing) bool) {
		for _, reference := range r.all {
			for _, reason := range reference.found.reasons() {
				missing, is := reason.(Missing)
				if !is {
					reader.Unchecked(reason, reference.user)
				} else if !yield(reference.user, missing) {
					return
				}
			}
		}
	}
}

// Clone returns a copy to which a rule can add what only it looks up.
func (r *References) Clone() *References { return &References{all: slices.Clone(r.all)} }
