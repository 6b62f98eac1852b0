package why

import (
	"regexp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
)

// A diagnosis is what the wording of a server's fault means.
type diagnosis struct {
	wording *regexp.Regexp
	cause   string
	// outcome follows a count of servers.
	outcome          string
	evidence, advice string
	// request is what to ask of an operator, if anything.
	request string
}

const (
	lookInLogs   = "Could you look in the logs for the reason?"
	mindTheCount = "A lower count destroys the highest indexes, healthy or not, so read the plan first."
	oneAtATime   = "Apply again with -parallelism=1."
)

// diagnoses has the narrower wordings first, since one fault may wrap another.
var diagnoses = []diagnosis{
	{
		wording:  regexp.MustCompile(`VolumeLimitExceeded|VolumeSizeExceeds`),
		cause:    rule.QuotaExceeded.Name,
		outcome:  "went over a Cinder quota",
		evidence: "Nova makes a block_device volume only after it has found a host, so the hosts were not the cause.",
		advice:   "Have the quota raised, or ask for fewer or smaller volumes. " + mindTheCount,
		request:  "Could you raise that quota?",
	},
	{
		wording: regexp.MustCompile(`(?i)quota exceeded|OverQuota|limit exceeded|is over limit|TooManyInstances`),
		cause:   rule.QuotaExceeded.Name,
		outcome: "went over a quota",
		evidence: "Nova checks quota again after it has accepted a request, so simultaneous requests can fail there, " +
			"and more of them than the excess. The hosts were not the cause.",
		advice:  "Have the quota raised, or ask for fewer servers. " + mindTheCount,
		request: "Could you raise that quota?",
	},
	{
		wording: regexp.MustCompile(`group policy was violated`),
		cause:   groupRace,
		outcome: "lost a race in a server group",
		evidence: "Members that are scheduled at once pick the same hosts, which then throw all but one off. " +
			"That can happen with hosts to spare.",
		advice: oneAtATime,
	},
	{
		wording:  regexp.MustCompile(`No (fixed|more) IP addresses|NoMoreFixedIps`),
		cause:    rule.AddressExhausted.Name,
		outcome:  "got no address",
		evidence: "A host was found, but the network had no address left.",
		advice:   "Add a subnet or widen its allocation pool, or release addresses that are idle.",
	},
	{
		wording: regexp.MustCompile(`did not finish being created.*status is (creating|downloading)`),
		cause:   bootVolumeFailed,
		outcome: "waited too long for a volume",
		evidence: "Nova waits a fixed time for a block_device volume, and images are copied slowly " +
			"when many are copied at once.",
		advice:  "Apply with a lower -parallelism, or make the volumes as resources of their own.",
		request: "Could you raise block_device_allocate_retries?",
	},
	{
		wording:  regexp.MustCompile(`did not finish being created|Block Device Mapping is Invalid|Failure prepping block device`),
		cause:    bootVolumeFailed,
		outcome:  "got no volume",
		evidence: "A host was found, but Cinder could not make or attach a block_device volume.",
		advice:   "Ask `tffit why` about the volume, if it is still there.",
		request:  "Do the storage pools have room? " + lookInLogs,
	},
	{
		wording: regexp.MustCompile(
			`Failed to allocate the network|Binding failed|PortBindingFailed|Virtual Interface creation failed`),
		cause:    networkFailed,
		outcome:  "got no network",
		evidence: "A host was found, but Neutron did not connect the server there.",
		advice:   "Apply again. If it recurs, only an operator can mend it.",
		request:  lookInLogs,
	},
	{
		wording: regexp.MustCompile(`Exceeded maximum number of retries|MaxRetriesExceeded`),
		cause:   retriesExhausted,
		outcome: "failed on every host tried",
		evidence: "The scheduler found hosts, but each turned the server down: a race for a server group, " +
			"NUMA cells or PCI devices, or a fault on the hosts.",
		advice:  oneAtATime,
		request: lookInLogs,
	},
	{wording: regexp.MustCompile(`No valid host|NoValidHost`), cause: rule.NoValidHost.Name, outcome: "found no host"},
}

func diagnose(message string, action cloud.Action) diagnosis {
	for _, known := range diagnoses {
		if known.wording.MatchString(message) {
			return known
		}
	}
	other := diagnosis{
		cause:    otherCause,
		outcome:  "ended in ERROR",
		evidence: "The fault names no shortage that tffit knows.",
		request:  lookInLogs,
	}
	if message == "" {
		other.evidence = "No fault was read, so the cause is not known."
	}
	if len(action.FailedSteps) > 0 {
		other.evidence += " What failed was " + words.List(action.FailedSteps) + "."
	}
	return other
}
