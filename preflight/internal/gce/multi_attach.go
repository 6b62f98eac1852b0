package gce

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
)

var multiAttachConflict = model.Rule{Name: model.MultiAttachConflict, Doc: `
A Persistent Disk has one writer or many readers, never both, and an attachment
is READ_WRITE unless it says otherwise. One made with multi_writer has two
holders. A Hyperdisk follows its access_mode, by default one holder.

Every member of a group attaches the disks that its template names. The apply
itself may succeed if it does not wait for them.

Going over a limit on readers, or on the writers of a Hyperdisk, is a risk,
because those limits are not confirmed.`}

// likelyLimits has the holders that a shared disk is thought to allow.
var likelyLimits = map[string]int64{"pd-balanced": 10, "pd-ssd": 100, "READ_WRITE_MANY": 8, "READ_ONLY_MANY": 2500}

func (e *estate) checkSharing() {
	var byDisk ledger[*disk, []*attachment]
	seen := map[pair]bool{}
	for _, a := range e.attachments {
		switch {
		case a.disk == nil || !e.suits(a):
		case seen[pair{a.disk.link, a.to}] && a.to.collection == "instances":
			e.check.Refuse(a.Instance, model.Refusal{
				Rule: model.MultiAttachConflict, Summary: "a disk is attached to one instance twice", Error: inUseError,
				Evidence: fmt.Sprintf("%s already goes to %s.", a.disk.link, a.to),
			})
		default:
			seen[pair{a.disk.link, a.to}] = true
			wanted := byDisk.at(a.disk)
			*wanted = append(*wanted, a)
		}
	}
	for _, d := range byDisk.keys {
		e.checkHolders(d, *byDisk.at(d))
	}
}

// A sharing is a disk's holders, with writers marked as Alone.
type sharing struct {
	model.Holding
	holders, writers int64
	// unread and pending tell of present and new holders whose mode is not known.
	// They are taken as readers.
	unread  bool
	pending *attachment
}

func (e *estate) sharing(d *disk, wanted []*attachment) sharing {
	s := sharing{Holding: model.Holding{Label: d.String(), Type: d.Type, Volume: "disk", Machine: "instance", Error: inUseError}}
	count := func(n int64, mode string) (writes bool) {
		if s.holders += n; mode == readWrite {
			s.writers += n
		}
		return mode == readWrite
	}
	for _, a := range wanted {
		s.Wanted = append(s.Wanted, model.Attacher{Instance: a.Instance, Count: a.count, Alone: count(a.count, a.mode)})
		if a.mode == "" {
			s.pending = a
		}
	}
	// force_attach takes a regional disk from whoever has it.
	if slices.ContainsFunc(wanted, func(a *attachment) bool { return a.force }) {
		return s
	}
	for _, user := range d.Users {
		on := parseLink(user.Instance, "instances", d.place)
		h := e.holdOf(pair{d.link, on})
		s.Present = append(s.Present, model.Holder{
			Name: fmt.Sprintf("%s (%s)", on, cmp.Or(user.Mode, "mode unknown")), Managed: h.managed, Leaves: h.leaves, Alone: count(1, user.Mode),
		})
		// A disk with several users has no writer, or else allows them.
		s.unread = s.unread || user.Mode == "" && len(d.Users) == 1
	}
	return s
}

// limited returns the holding with a plain limit, whatever the modes.
func (s sharing) limited(most int64) model.Holding {
	h := s.Holding
	h.Max, h.Wanted, h.Present = most, slices.Clone(h.Wanted), slices.Clone(h.Present)
	for i := range h.Wanted {
		h.Wanted[i].Alone = false
	}
	for i := range h.Present {
		h.Present[i].Alone = false
	}
	return h
}

func (e *estate) checkHolders(d *disk, wanted []*attachment) {
	s := e.sharing(d, wanted)
	if s.holders <= 1 {
		return
	}
	likely := likelyLimits[d.Type]
	switch {
	case d.Type == "" || d.AccessMode == unknownMode:
		e.check.Unknown(model.MultiAttachConflict, wanted[0].Instance, "the disk's type or access_mode")
		return
	case d.hyperdisk() && likelyLimits[d.AccessMode] == 0:
		h := s.limited(1)
		h.Evidence, h.Fix = "Its access_mode is READ_WRITE_SINGLE.", "Give each instance its own disk, or the disk an access_mode that shares it."
		e.check.Holders(h)
		return
	case d.MultiWriter != nil && *d.MultiWriter:
		e.check.Assume("the machine types and zones that share a disk for writing support that")
		h := s.limited(2)
		h.Evidence, h.Fix = "multi_writer allows two.", "Use a Hyperdisk with access_mode READ_WRITE_MANY."
		e.check.Holders(h)
		return
	case d.hyperdisk():
		e.check.Assume("the machine types that share a Hyperdisk support that")
		likely = likelyLimits[d.AccessMode]
	case !e.checkWriters(d, s, wanted):
		return
	}
	if likely > 0 {
		h := s.limited(likely)
		h.Unconfirmed, h.Evidence = true, fmt.Sprintf("The limit is thought to be %d, which is not confirmed.", likely)
		h.Error, h.Fix = "", "Share several copies of the disk."
		e.check.Holders(h)
	}
}

// checkWriters reports whether a Persistent Disk never has a writer beside another holder.
func (e *estate) checkWriters(d *disk, s sharing, wanted []*attachment) bool {
	h := s.Holding
	h.Max, h.Summary = s.holders, "a disk is shared while an instance writes to it"
	h.Evidence = "A Persistent Disk can be shared only if every attachment is READ_ONLY, and the default is READ_WRITE."
	h.Fix, h.Remedies = `Set mode = "READ_ONLY" on every attachment, or give each instance its own disk.`, readOnlyRemedy(d, wanted)
	// What multi_writer would allow is no fail while the beta API is silent on it.
	if trial := (model.Check{Apply: e.check.Apply}); d.MultiWriter == nil && d.MultiWriterUnread != "" && !trial.Holders(h) && trial.Holders(s.limited(2)) {
		e.check.Unchecked(model.MultiAttachConflict, fmt.Sprintf("whether %s was made with multi_writer could not be read: %s", d, d.MultiWriterUnread),
			"let tffit reach the beta API, which alone shows it", wanted[0].Instance)
		return false
	}
	switch {
	case !e.check.Holders(h):
		if d.Type == "pd-ssd" && d.MultiWriter == nil {
			e.check.Assume(d.String() + " was not made with multi_writer, which only the beta API shows")
		}
		return false
	case s.pending != nil:
		e.check.Unknown(model.MultiAttachConflict, s.pending.Instance, "mode")
	case s.unread && s.Present[0].Leaves == nil:
		holder := lookUp(e, wanted[0].Instance, d.Users[0].Instance, onInstances)
		if e.check.Readable(holder, model.VolumeNotAvailable, "the mode in which "+d.String()+" is held", "compute.instances.get", wanted[0].Instance) {
			e.check.Unchecked(model.VolumeNotAvailable, d.String()+" names a user that does not list it", "check again", wanted[0].Instance)
		}
	case s.unread:
		h.Present[0].Alone, h.Unconfirmed = true, true
		return e.check.Holders(h)
	}
	return true
}
