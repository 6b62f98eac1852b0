package openstack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// The provider's time-out for a volume.
const volumePatience = 10 * time.Minute

// addVolume reports whether anything is wrong with the volume.
func (w *investigator) addVolume(v cloud.Volume, subject report.Subject) bool {
	// Messages are kept for a month, so one from before the last change is history.
	changed, message := cmp.Or(v.Updated, v.Created), w.VolumeMessages.Data[v.ID]
	failed := strings.HasPrefix(v.Status, "error")
	if !failed && timeOf(changed).Sub(timeOf(message.At)) > 5*time.Second {
		message = cloud.VolumeMessage{}
	}
	subject.At, subject.RequestID = cmp.Or(message.At, changed), message.RequestID
	settled := v.Status == "available" || v.Status == "in-use"
	switch {
	case v.Status == "error" && strings.HasPrefix(message.Text, "schedule allocate volume"):
		w.file(subject, model.NoValidBackend, message.Text, []any{v.SizeGB, v.Type, v.Zone}, func(c *report.Case) { w.explainPools(c, v) })
	case failed || settled && message.Text != "":
		w.file(subject, otherCause, message.Text, []any{v.Status}, func(c *report.Case) { w.explainVolumeError(c, v, failed) })
	case v.Status == "reserved" && slices.ContainsFunc(w.Servers.Data, func(s cloud.Server) bool {
		_, has := s.Volumes[v.ID]
		return has && strings.HasPrefix(s.Status, "SHELVED")
	}):
		return false // That is how a shelved server keeps its volumes.
	case !settled && w.overdue(changed, volumePatience):
		w.file(subject, stuck, message.Text, []any{v.Status, w.holders(v)}, func(c *report.Case) { w.explainStuck(c, v) })
	case v.Status == "in-use" && w.Servers.OK() && len(v.Servers) > 0 && !slices.Contains(v.Servers, "") && len(w.holders(v)) == 0:
		w.file(subject, model.VolumeNotAvailable, "", nil, func(c *report.Case) {
			c.Summary = model.Count(len(c.Subjects), "volume") + " stayed attached to no server of this project"
			c.Evidence = []string{"Either the server is another project's, or it is gone and Cinder was not told."}
			w.forOperator(c, "If the server is gone, could you remove the attachment?")
		})
	default:
		return false
	}
	return true
}

// holders names the servers that have the volume, by Nova's record or Cinder's.
func (w *investigator) holders(v cloud.Volume) (holders []string) {
	for _, s := range w.Servers.Data {
		if _, has := s.Volumes[v.ID]; has || slices.Contains(v.Servers, s.ID) {
			holders = append(holders, fmt.Sprintf("%s (%s)", s.Name, s.Status))
		}
	}
	return holders
}

func (w *investigator) explainPools(c *report.Case, v cloud.Volume) {
	wanted := len(c.Subjects)
	request := fmt.Sprintf("%d GiB of type %s in zone %s", v.SizeGB, v.Type, v.Zone)
	c.Summary = model.Count(wanted, "volume") + " found no pool"
	c.Evidence = []string{fmt.Sprintf("Cinder's scheduler had no pool for %s. Quota was not the cause.", request)}
	use := storageUse{instance: standIn(), count: 1, gb: v.SizeGB, kind: w.typeNamed(v.Type), zone: v.Zone}
	if w.operatorReadable(w.Pools, model.NoValidBackend, "storage pools") {
		p, room, rows := w.surveyPools(use)
		c.Now = describeNow(&p.Placing, p.Labels[0], room, rows)
		c.Now.AtMost = !use.kind.AllSpecs
	}
	switch {
	case c.Now == nil || c.Now.AtMost && roomFor(c.Now, wanted):
		c.Advice = []string{"Ask for smaller volumes, or for fewer. " + mindTheCount}
	case roomFor(c.Now, wanted):
		c.Advice = []string{"Apply again: the pools have room now."}
	default:
		c.Advice = []string{fmt.Sprintf("Ask for smaller volumes, or for %d fewer. %s", wanted-*c.Now.Room, mindTheCount)}
	}
	c.Advice = append(c.Advice, "A volume that found no pool holds no data, but counts against the quota until it is deleted. Older providers leave it out of the state.")
	if !w.Admin && (c.Now == nil || c.Now.AtMost || !roomFor(c.Now, wanted)) {
		w.forOperator(c, fmt.Sprintf("Could you make room for %d more of %s?", wanted, request))
	}
}

func (w *investigator) explainVolumeError(c *report.Case, v cloud.Volume, failed bool) {
	volumes := model.Count(len(c.Subjects), "volume")
	if c.Summary = volumes + " ended in " + v.Status; !failed {
		c.Summary = "the last change to " + volumes + " failed"
		c.Evidence = []string{"Cinder left the volume as it was, so Terraform may have reported success."}
	} else {
		c.Evidence = []string{"In this state a volume cannot be attached, grown or retyped."}
		c.Advice = []string{"If it has held data, do not replace it: an operator can check it and reset its state."}
	}
	if c.Message == "" {
		c.Evidence = append(c.Evidence, "No message of Cinder's was read for it, so the cause is not known.")
	} else if strings.HasPrefix(c.Message, "extend volume") {
		c.Evidence = append(c.Evidence, "A volume grows only within its own pool, whatever room the others have.")
	}
	w.forOperator(c, lookInLogs)
}

func (w *investigator) explainStuck(c *report.Case, v cloud.Volume) {
	c.Summary = fmt.Sprintf("%s stayed in status %s", model.Count(len(c.Subjects), "volume"), v.Status)
	c.Evidence = []string{"Until that status ends, Cinder refuses to attach, change or delete it."}
	holders := w.holders(v)
	switch attaching := slices.Contains([]string{"reserved", "attaching", "detaching"}, v.Status); {
	case len(holders) > 0:
		c.Evidence = append(c.Evidence, "It is held by "+model.List(holders)+".")
		c.Advice = []string{"Look at that server first: one that failed may keep its volumes reserved."}
	case attaching && w.Servers.OK():
		c.Evidence = append(c.Evidence, "No server of this project has it, so an attach or detach was probably cut short.")
	}
	w.forOperator(c, "If nothing is working on it, could you clear its attachments and reset its state?")
}
