package gce

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

var multiAttachConflict = Rule{Kind: rule.MultiAttachConflict, Run: checkSharing, Doc: `
A Persistent Disk has one writer or many readers, never both, and an attachment
is READ_WRITE unless it says otherwise. One made with multi_writer has two
holders. A Hyperdisk follows its access_mode, by default one holder.

Every member of a group attaches the disks that its template names. The apply
itself may succeed if it does not wait for them.

Going over a limit on readers, or on the writers of a Hyperdisk, is a risk,
because those limits are not confirmed.`}

func checkSharing(pass *rule.Pass, asked *demand) {
	for _, s := range asked.sharings(pass) {
		for _, a := range s.repeated {
			pass.Refuse(a.Instance, rule.Refusal{
				Summary:  "a disk is attached to one instance twice",
				Evidence: fmt.Sprintf("%s already goes to %s.", s.link, a.to.link),
				Error:    inUseError,
				Inherent: true,
			})
		}
		for _, a := range s.wanted {
			checkWritable(pass, a, s.disk)
		}
		s.judge(pass)
	}
}

func checkWritable(pass *rule.Pass, a *attachment, attached *disk) {
	if rule.Is(a.mode, readOnly) {
		return
	}
	accessMode, _ := attached.accessMode.Get(pass, a.Instance)
	if accessMode != "READ_ONLY_MANY" {
		return
	}
	_, known := a.mode.Get(pass, a.Instance)
	if known {
		pass.Refuse(a.Instance, rule.Refusal{
			Summary:  "a READ_ONLY_MANY disk is attached for writing",
			Evidence: attached.String() + " allows no writer.",
			Fix:      `Set mode = "READ_ONLY" on the attachment.`,
			Inherent: true,
		})
	}
}

// readOnlyRemedy offers to attach a disk for reading, where that edits only what is new
// and no boot disk.
func readOnlyRemedy(s *sharing) []rule.Remedy {
	edited := map[*plan.Change]bool{}
	var blocks []string
	for _, a := range s.wanted {
		// An instance's other disks may well need writing, and a template is not the plan's to edit.
		listed, _ := rule.Arg(a.Instance, "attached_disk").Items().Get(rule.Aside)
		editable := a.Is(attachType) || len(listed) == 1
		if !editable || a.boot || a.Action != plan.Create || a.StateInDoubt() {
			return nil
		}
		edited[a.Change] = true
		if !slices.Contains(blocks, a.Address.Block()) {
			blocks = append(blocks, a.Address.Block())
		}
	}
	suggestion := report.Suggestion{
		Kind:     "set-argument",
		Resource: s.wanted[0].Address.Resource().String(),
		Summary:  fmt.Sprintf(`Attach %s with mode = "READ_ONLY" in %s`, s.link, words.List(blocks)),
		Detail:   []string{"No instance can then write to it."},
	}
	return []rule.Remedy{{Suggestion: suggestion, Edit: func(change *plan.Change) plan.Value {
		mode := plan.ValueOf(readOnly)
		switch {
		case !edited[change]:
			return change.After
		case change.Address.Type == attachType:
			return change.After.With("mode", mode)
		}
		return change.After.With("attached_disk", plan.ListOf(change.After.Get("attached_disk").First().With("mode", mode)))
	}}}
}
