package openstack

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// A diagnosis is what a fault's wording means. Outcome follows a count of servers.
type diagnosis struct {
	wording                *regexp.Regexp
	cause, outcome         string
	evidence, advice, plea string
}

const (
	lookInLogs   = "Could you look in the logs for the reason?"
	mindTheCount = "A lower count destroys the highest indexes, healthy or not, so read the plan first."
	oneAtATime   = "Apply again with -parallelism=1."
)

// diagnoses has the narrower wordings first, since one fault may wrap another.
var diagnoses = []diagnosis{
	{
		regexp.MustCompile(`VolumeLimitExceeded|VolumeSizeExceeds`), model.QuotaExceeded, "went over a Cinder quota",
		"Nova makes a block_device volume only after it has found a host, so the hosts were not the cause.",
		"Have the quota raised, or ask for fewer or smaller volumes. " + mindTheCount, "Could you raise that quota?",
	},
	{
		regexp.MustCompile(`(?i)quota exceeded|OverQuota|limit exceeded|is over limit|TooManyInstances`), model.QuotaExceeded, "went over a quota",
		"Nova checks quota again after it has accepted a request, so simultaneous requests can fail there, and more of them than the excess. The hosts were not the cause.",
		"Have the quota raised, or ask for fewer servers. " + mindTheCount, "Could you raise that quota?",
	},
	{
		regexp.MustCompile(`group policy was violated`), groupRace, "lost a race in a server group",
		"Members that are scheduled at once pick the same hosts, which then throw all but one off. That can happen with hosts to spare.", oneAtATime, "",
	},
	{
		regexp.MustCompile(`No (fixed|more) IP addresses|NoMoreFixedIps`), model.AddressExhausted, "got no address",
		"A host was found, but the network had no address left.", "Add a subnet or widen its allocation pool, or release addresses that are idle.", "",
	},
	{
		regexp.MustCompile(`did not finish being created.*status is (creating|downloading)`), bootVolumeFailed, "waited too long for a volume",
		"Nova waits a fixed time for a block_device volume, and images are copied slowly when many are copied at once.",
		"Apply with a lower -parallelism, or make the volumes as resources of their own.", "Could you raise block_device_allocate_retries?",
	},
	{
		regexp.MustCompile(`did not finish being created|Block Device Mapping is Invalid|Failure prepping block device`), bootVolumeFailed, "got no volume",
		"A host was found, but Cinder could not make or attach a block_device volume.",
		"Ask `tffit why` about the volume, if it is still there.", "Do the storage pools have room? " + lookInLogs,
	},
	{
		regexp.MustCompile(`Failed to allocate the network|Binding failed|PortBindingFailed|Virtual Interface creation failed`), networkFailed, "got no network",
		"A host was found, but Neutron did not connect the server there.", "Apply again. If it recurs, only an operator can mend it.", lookInLogs,
	},
	{
		regexp.MustCompile(`Exceeded maximum number of retries|MaxRetriesExceeded`), retriesExhausted, "failed on every host tried",
		"The scheduler found hosts, but each turned the server down: a race for a server group, NUMA cells or PCI devices, or a fault on the hosts.",
		oneAtATime, lookInLogs,
	},
	{wording: regexp.MustCompile(`No valid host|NoValidHost`), cause: model.NoValidHost, outcome: "found no host"},
}

// The provider's time-out for a server.
const serverPatience = 30 * time.Minute

// addServer reports whether anything is wrong with the server.
func (w *investigator) addServer(s *cloud.Server, subject report.Subject) bool {
	action := w.Actions.Data[s.ID]
	subject.At, subject.RequestID = cmp.Or(s.FaultAt, action.Started, s.Updated), action.RequestID
	message := s.Fault
	if action.Failed {
		message = cmp.Or(message, action.Detail)
	}
	switch {
	case action.Failed && action.Name == "resize" && s.Status != "ERROR":
		w.file(subject, resizeFailed, message, []any{s.ID}, func(c *report.Case) { w.explainResize(c, s, action) })
	case s.Status == "ERROR":
		d := diagnose(message, action)
		w.file(subject, d.cause, message, []any{s.Flavor, s.VolumeBacked, s.ImageID, s.Zone, action.Name, w.groupName(s)},
			func(c *report.Case) { w.explainError(c, s, action, d) })
	case s.Status == "BUILD" && w.overdue(s.Created, serverPatience):
		subject.At = s.Created
		w.file(subject, stuck, "", nil, func(c *report.Case) {
			c.Summary = model.Count(len(c.Subjects), "server") + " did not leave BUILD yet"
			c.Evidence = []string{"Nova has recorded no error. A large image can take minutes; the provider gives up after 30."}
			w.forOperator(c, "Could you see what the build is waiting for?")
		})
	case action.Failed && action.Name != "create":
		w.file(subject, otherCause, message, []any{action.Name, s.Status}, func(c *report.Case) {
			c.Summary = fmt.Sprintf("the last %s of %s failed", action.Name, model.Count(len(c.Subjects), "server"))
			c.Evidence = []string{"Nova left the status at " + s.Status + "."}
			w.forOperator(c, lookInLogs)
		})
	default:
		return false
	}
	return true
}

func diagnose(message string, action cloud.Action) diagnosis {
	if at := slices.IndexFunc(diagnoses, func(d diagnosis) bool { return d.wording.MatchString(message) }); at >= 0 {
		return diagnoses[at]
	}
	d := diagnosis{cause: otherCause, outcome: "ended in ERROR", plea: lookInLogs, evidence: "The fault names no shortage that tffit knows."}
	if message == "" {
		d.evidence = "No fault was read, so the cause is not known."
	}
	if len(action.FailedSteps) > 0 {
		d.evidence += " What failed was " + model.List(action.FailedSteps) + "."
	}
	return d
}

func (w *investigator) groupName(s *cloud.Server) string {
	if g := w.groupOf(s.ID); g != nil {
		return g.Name + g.ID
	}
	return ""
}

func (w *investigator) explainError(c *report.Case, s *cloud.Server, action cloud.Action, d diagnosis) {
	c.Summary = model.Count(len(c.Subjects), "server") + " " + d.outcome
	built := s.Launched != "" || action.Name != "" && action.Name != "create"
	if built && action.Failed {
		c.Evidence = append(c.Evidence, "The action that failed was "+action.Name+".")
	}
	if d.evidence != "" {
		c.Evidence = append(c.Evidence, d.evidence)
	}
	if d.advice != "" && !built {
		c.Advice = append(c.Advice, d.advice)
	}
	switch d.cause {
	case model.NoValidHost:
		d.plea = w.explainHosts(c, s)
	case groupRace, retriesExhausted:
		if g := w.groupOf(s.ID); g != nil {
			c.Evidence = append(c.Evidence, fmt.Sprintf("The %s group %q has %s.", g.Policy, g.Name, model.Count(len(g.Members), "member")))
		}
		if w.lookAtHosts(c, w.asAsked(s)); c.Now != nil && !roomFor(c.Now, len(c.Subjects)) {
			c.Advice = []string{fmt.Sprintf("Ask for %d fewer: even one at a time, not all would find a host now. %s", len(c.Subjects)-*c.Now.Room, mindTheCount)}
		}
	case model.QuotaExceeded:
		c.Evidence = append(c.Evidence, w.quotasNamedIn(c.Message)...)
	}
	if built {
		c.Advice = append(c.Advice, "It has run before, so its disks may hold data: have it repaired rather than replaced.")
	} else {
		c.Advice = append(c.Advice, "A server in ERROR is never tried again, and holds quota. If Terraform made it, it is tainted: the next apply replaces it.")
	}
	if d.plea != "" {
		w.forOperator(c, d.plea)
	}
}

func (w *investigator) quotasNamedIn(message string) (lines []string) {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" ,.:'[]", r) })
	for _, quotas := range []map[string]cloud.Quota{w.ComputeQuotas.Data, w.VolumeQuotas.Data, w.NetworkQuotas.Data} {
		for _, name := range sortedKeys(quotas) {
			if quota := quotas[name]; quota.Limit >= 0 && slices.Contains(words, name) {
				lines = append(lines, fmt.Sprintf("Now %s of the %s quota of %s is in use, failed servers included.",
					model.Amount(quota.Used, quotaUnit(name)), name, model.Amount(quota.Limit, quotaUnit(name))))
			}
		}
	}
	return lines
}
