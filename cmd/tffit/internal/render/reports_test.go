package render

import (
	"time"

	"github.com/tffit/tffit/preflight/report"
)

const gib = 1024

var (
	takenAt = time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
	prod    = []report.Target{{Cloud: "openstack", Name: "prod", Region: "RegionOne", Project: "demo"}}
)

func shortOfHosts() *report.Report {
	return &report.Report{
		FormatVersion: report.FormatVersion, Verdict: report.Fail, Targets: prod, TakenAt: takenAt,
		Summary: "3 of 14 servers will find no host",
		Findings: []report.Finding{{
			Rule: "no-valid-host", Severity: report.SeverityFail, Basis: report.Proved, Input: "plan.json",
			Summary: "3 of 14 servers will find no host", Failing: 3, FailingMax: 3,
			Addresses:        []string{"openstack_compute_instance_v2.worker"},
			Instances:        []string{"openstack_compute_instance_v2.worker[0..9]"},
			Blocks:           []string{"openstack_compute_volume_attach_v2.data"},
			BlockedInstances: []string{"openstack_compute_volume_attach_v2.data[0..9]"},
			Source:           &report.Source{File: "main.tf", Line: 41},
			Error:            "No valid host was found. There are not enough hosts available.",
			Evidence: []string{
				"10 x db.large (16 VCPU, 64 GiB) wanted, room for 7.",
				"The cloud has 688 GiB free, but in pieces too small for this flavor.",
			},
			Places: &report.Places{Kind: "host", Resource: "MEMORY_MB", Unit: "MiB", Omitted: 997, Rows: []report.Place{
				{Name: "hv-01", Capacity: 308 * gib, Used: 92 * gib, Planned: 192 * gib, Fits: 3, LimitedBy: "MEMORY_MB"},
				{Name: "hv-02", Capacity: 64 * gib, Used: 80 * gib, LimitedBy: "MEMORY_MB"},
				{Name: "hv-04", LimitedBy: "service disabled"},
			}},
		}},
		Suggestions: []report.Suggestion{
			{Kind: "reduce-count", Summary: "Use 7 of worker instead of 10", Command: "tofu apply -var workers=7"},
			{Kind: "enable-host", Summary: "Enable hv-04, for room for 3 more", NeedsOperator: true},
		},
		Advice:      []string{"Batching will not help: the hosts are short of memory, not of time."},
		Assumptions: []string{"cross_az_attach is true, Nova's default"},
	}
}

func raceBetweenPlans() *report.Report {
	return &report.Report{
		Verdict: report.Risk, Summary: "up to 2 of 9 volumes may find no pool, depending on the order of the apply",
		Targets: append([]report.Target{{Cloud: "aws", Region: "eu-west-1"}}, prod...),
		Demand:  []report.Demand{{Input: "a.json"}, {Input: "b.json"}},
		Findings: []report.Finding{{
			Rule: "no-valid-backend", Severity: report.SeverityRisk, Summary: "2 volumes race for one pool", Input: "b.json",
			Basis: report.Replayed, OrdersTried: 224, OrdersFailed: 31,
			Addresses: []string{`vol.a["two words"]`, "vol.b", "vol.c", "vol.d", "vol.e", "vol.f", "vol.g", "vol.h", "vol.i"},
			Places: &report.Places{Kind: "pool", Resource: "capacity", Unit: "GiB", Rows: []report.Place{
				{Name: "store-01.example.org@ceph#fast", Capacity: 90000, Used: 100, Planned: 10, Fits: 1, LimitedBy: "capacity"},
				{Name: "store-02.example.org@ceph#slow", LimitedBy: "the type asks for another volume_backend_name"},
			}},
			Fix: "Look at the pools with `openstack volume backend pool list --long --os-cloud prod-reader` first",
		}, {
			Rule: "quota-exceeded", Severity: report.SeverityFail, Accepted: true, Input: "a.json",
			Summary: "the plan needs 2 ports too many", Addresses: []string{"port.a"},
		}},
		Suggestions: []report.Suggestion{{
			Kind: "batch", Summary: "Apply in 2 steps", Detail: []string{"Wait for the first step to end"},
			Steps: []report.Step{
				{Command: "tofu apply -var-file=production.tfvars -parallelism=1 -target=module.database.vol.a -target=vol.b"},
				{Command: "tofu apply -var-file=production.tfvars"},
			},
		}, {
			Kind: "reduce-count", Summary: "Use 1 of b instead of 3", Destroys: []string{"vol.b[1]", "vol.b[2]"},
			Command: "tofu apply -var b=1", Source: &report.Source{File: "main.tf", Line: 7},
			Steps: []report.Step{{Targets: []string{"vol.b"}, Parallelism: 1, Command: "tofu apply -target=vol.b"}, {}},
		}},
	}
}

func asMember() *report.Report {
	const cure = "Pass --os-admin-cloud NAME, an identity that may read them."
	return &report.Report{
		Verdict: report.Incomplete, Summary: "nothing found, but 5 checks could not run", Targets: prod,
		Unchecked: []report.Unchecked{
			{Rule: "address-exhausted", Reason: "address use could not be read: neutron answered 403 Forbidden", Cure: cure, Denied: true},
			{Rule: "no-valid-backend", Reason: "pools could not be read: cinder answered 403 Forbidden", Cure: cure, Denied: true},
			{Rule: "no-valid-host", Reason: "hosts could not be read: placement answered 403 Forbidden", Cure: cure, Denied: true},
			{Rule: "no-valid-host", Reason: "flavor_id of server.a is not known", Cure: "use -target", Addresses: []string{"server.a"}},
			{Rule: "quota-exceeded", Reason: "size of vol.a is not known", Cure: "use -target", Addresses: []string{"vol.a"}},
		},
	}
}

func clean() *report.Report {
	return &report.Report{
		Verdict: report.Pass, Summary: "the plan fits", Targets: prod, TakenAt: takenAt,
		Findings: []report.Finding{{
			Rule: "no-valid-host", Severity: report.SeverityNote, Summary: "2 servers will share a host",
			Basis: report.Replayed, OrdersTried: 24, OrdersFailed: 24, Addresses: []string{"server.a"},
		}},
		Unchecked:  []report.Unchecked{{Rule: "no-valid-backend", Reason: "cinder did not answer", Cure: "try again", Accepted: true}},
		Advice:     []string{"This takes the last room on the hosts."},
		Notes:      []string{"the plan was read without its source"},
		PassedOver: []report.PassedOver{{Type: "openstack_dns_recordset_v2", Count: 3}},
	}
}
