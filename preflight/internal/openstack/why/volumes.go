package why

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/fit"
	"github.com/tffit/tffit/preflight/internal/openstack/cinder"
	"github.com/tffit/tffit/preflight/internal/openstack/project"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// volumePatience is the provider's time-out for a volume.
const volumePatience = 10 * time.Minute

// addVolume reports whether anything is wrong with the volume.
func (w *investigator) addVolume(v *cloud.Volume, subject report.Subject) bool {
	changed := cmp.Or(v.Updated, v.Created)
	message := w.messages[v.ID]
	failed := strings.HasPrefix(v.Status, "error")
	// Messages are kept for a month, so one from before the last change is history.
	if !failed && project.TimeOf(changed).Sub(project.TimeOf(message.At)) > 5*time.Second {
		message = cloud.VolumeMessage{}
	}
	subject.At = cmp.Or(message.At, changed)
	subject.RequestID = message.RequestID
	settled := v.Status == "available" || v.Status == "in-use"
	switch {
	case v.Status == "error" && strings.HasPrefix(message.Text, "schedule allocate volume"):
		traits := []any{v.SizeGB, v.Type, v.Zone}
		w.file(subject, rule.NoValidBackend.Name, message.Text, traits, func(c *report.Case) { w.explainPools(c, v) })
	case failed || settled && message.Text != "":
		w.file(subject, otherCause, message.Text, []any{v.Status}, func(c *report.Case) { w.explainVolumeError(c, v, failed) })
	case w.keptByShelvedServer(v):
		return false
	case !settled && w.overdue(changed, volumePatience):
		w.file(subject, stuck, message.Text, []any{v.Status, w.holders(v)}, func(c *report.Case) { w.explainStuck(c, v) })
	case w.heldByNoServer(v):
		w.file(subject, rule.VolumeNotAvailable.Name, "", nil, func(c *report.Case) {
			c.Summary = words.Count(len(c.Subjects), "volume") + " stayed attached to no server of this project"
			c.Evidence = []string{"Either the server is another project's, or it is gone and Cinder was not told."}
			w.forOperator(c, "If the server is gone, could you remove the attachment?")
		})
	default:
		return false
	}
	return true
}

func (w *investigator) keptByShelvedServer(v *cloud.Volume) bool {
	return v.Status == "reserved" && slices.ContainsFunc(w.servers, func(s cloud.Server) bool {
		_, has := s.Volumes[v.ID]
		return has && strings.HasPrefix(s.Status, "SHELVED")
	})
}

func (w *investigator) heldByNoServer(v *cloud.Volume) bool {
	attachedByNova := v.Status == "in-use" && len(v.Servers) > 0 && !slices.Contains(v.Servers, "")
	return attachedByNova && w.Servers().Doubt() == nil && len(w.holders(v)) == 0
}

// holders names the servers that have the volume, by Nova's record or Cinder's.
func (w *investigator) holders(v *cloud.Volume) (holders []string) {
	for _, s := range w.servers {
		_, has := s.Volumes[v.ID]
		if has || slices.Contains(v.Servers, s.ID) {
			holders = append(holders, fmt.Sprintf("%s (%s)", s.Name, s.Status))
		}
	}
	return holders
}

func (w *investigator) explainPools(c *report.Case, v *cloud.Volume) {
	wanted := len(c.Subjects)
	asked := fmt.Sprintf("%d GiB of type %s in zone %s", v.SizeGB, v.Type, v.Zone)
	c.Summary = words.Count(wanted, "volume") + " found no pool"
	c.Evidence = []string{fmt.Sprintf("Cinder's scheduler had no pool for %s. Quota was not the cause.", asked)}
	watch := &rule.Watch{Reader: w.Under(rule.NoValidBackend)}
	survey, read := w.SurveyPools(watch, cinder.Request{SizeGB: v.SizeGB, Type: w.TypeOf(v), Zone: v.Zone})
	if read {
		c.Now = describeNow("pool", survey, fit.TallyRows(survey.Rows))
		c.Now.AtMost = watch.MetGap
	}
	surelyFits := !watch.MetGap && survey.HasRoomFor(wanted)
	switch {
	case surelyFits:
		c.Advice = []string{"Apply again: the pools have room now."}
	case survey.HasRoomFor(wanted):
		c.Advice = []string{"Ask for smaller volumes, or for fewer. " + mindTheCount}
	default:
		c.Advice = []string{fmt.Sprintf("Ask for smaller volumes, or for %d fewer. %s", wanted-*survey.Room, mindTheCount)}
	}
	c.Advice = append(c.Advice, "A volume that found no pool holds no data, but counts against the quota "+
		"until it is deleted. Older providers leave it out of the state.")
	if !surelyFits && !w.isAdmin() {
		w.forOperator(c, fmt.Sprintf("Could you make room for %d more of %s?", wanted, asked))
	}
}

func (w *investigator) explainVolumeError(c *report.Case, v *cloud.Volume, failed bool) {
	volumes := words.Count(len(c.Subjects), "volume")
	if failed {
		c.Summary = volumes + " ended in " + v.Status
		c.Evidence = []string{"In this state a volume cannot be attached, grown or retyped."}
		c.Advice = []string{"If it has held data, do not replace it: an operator can check it and reset its state."}
	} else {
		c.Summary = "the last change to " + volumes + " failed"
		c.Evidence = []string{"Cinder left the volume as it was, so Terraform may have reported success."}
	}
	if c.Message == "" {
		c.Evidence = append(c.Evidence, "No message of Cinder's was read for it, so the cause is not known.")
	} else if strings.HasPrefix(c.Message, "extend volume") {
		c.Evidence = append(c.Evidence, "A volume grows only within its own pool, whatever room the others have.")
	}
	w.forOperator(c, lookInLogs)
}

func (w *investigator) explainStuck(c *report.Case, v *cloud.Volume) {
	c.Summary = fmt.Sprintf("%s stayed in status %s", words.Count(len(c.Subjects), "volume"), v.Status)
	c.Evidence = []string{"Until that status ends, Cinder refuses to attach, change or delete it."}
	holders := w.holders(v)
	attaching := slices.Contains([]string{"reserved", "attaching", "detaching"}, v.Status)
	if len(holders) > 0 {
		c.Evidence = append(c.Evidence, "It is held by "+words.List(holders)+".")
		c.Advice = []string{"Look at that server first: one that failed may keep its volumes reserved."}
	} else if attaching && w.Servers().Doubt() == nil {
		c.Evidence = append(c.Evidence, "No server of this project has it, so an attach or detach was probably cut short.")
	}
	w.forOperator(c, "If nothing is working on it, could you clear its attachments and reset its state?")
}
