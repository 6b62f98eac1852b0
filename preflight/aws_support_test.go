package preflight_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// An awsChange is one resource of a plan. Its attributes are written as
// "name=value" words, in which a value is JSON or plain text, @ADDRESS is an
// unknown reference, and ? is unknown with no link.
type awsChange struct{ address, actions, before, after string }

func awsNew(address, after string, args ...any) awsChange {
	return awsChange{address, "create", "", fmt.Sprintf(after, args...)}
}

func awsAttributes(words string) (values, unknown, expressions map[string]any) {
	values, unknown, expressions = map[string]any{}, map[string]any{}, map[string]any{}
	for word := range strings.FieldsSeq(words) {
		name, text, _ := strings.Cut(word, "=")
		var value any = text
		_ = json.Unmarshal([]byte(text), &value) // Otherwise it is plain text.
		if reference, isLink := strings.CutPrefix(text, "@"); isLink {
			unknown[name], expressions[name] = true, map[string]any{"references": []string{reference + ".id", reference}}
		} else if text == "?" {
			unknown[name], expressions[name] = true, map[string]any{"references": []string{"local.x"}}
		} else {
			values[name] = value
		}
	}
	return values, unknown, expressions
}

func awsPlan(t *testing.T, provider map[string]any, changes ...awsChange) *plan.Plan {
	t.Helper()
	type object = map[string]any
	var listed, configured []object
	for _, c := range changes {
		kind, name, _ := strings.Cut(c.address, ".")
		after, unknown, expressions := awsAttributes(c.after)
		change := object{"actions": strings.Split(c.actions, ","), "after_unknown": unknown}
		if c.before != "" {
			change["before"], _, _ = awsAttributes(c.before)
		}
		if c.actions != "delete" {
			change["after"] = after
		}
		head := func(more string, value any) object {
			return object{"address": c.address, "mode": "managed", "type": kind, "name": name, "provider_config_key": "aws", more: value}
		}
		listed, configured = append(listed, head("change", change)), append(configured, head("expressions", expressions))
	}
	document, err := json.Marshal(object{
		"format_version": "1.2", "terraform_version": "1.11.5", "planned_values": object{}, "resource_changes": listed,
		"configuration": object{
			"provider_config": object{"aws": object{"name": "aws", "expressions": provider}}, "root_module": object{"resources": configured},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Load("-", plan.Options{Stdin: strings.NewReader(string(document))})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// awsAccount has room for 12 more Standard vCPUs and 1000 more GiB of gp2 or gp3.
func awsAccount() *cloud.AWS {
	a := &cloud.AWS{
		Name: "default", Account: "111111111111", Region: "eu-west-1",
		Zones:    cloud.Known([]cloud.AWSZone{{Name: "a", ID: "az1"}, {Name: "b", ID: "az2"}}),
		Storage:  cloud.Known(map[string]cloud.AWSStorage{"gp2": {GiB: 24}, "gp3": {GiB: 24}, "io2": {GiB: 10, IOPS: 1000}}),
		Running:  cloud.Known([]cloud.AWSUse{{Type: "m5.large", Count: 2}, {Type: "inf1.xlarge", Count: 9}}),
		Reserved: cloud.Known([]cloud.AWSUse{}),
		InstanceTypes: awsKnown(map[string]*cloud.AWSInstanceType{
			"m5.large":    {VCPUs: 2, Hypervisor: "nitro", MaxVolumes: 3, SharedSlots: true},
			"m7i.large":   {VCPUs: 2, Hypervisor: "nitro", MaxVolumes: 3},
			"m4.large":    {VCPUs: 2, Hypervisor: "xen", MaxVolumes: 3, SharedSlots: true},
			"m5.metal":    {VCPUs: 2, MaxVolumes: 3, SharedSlots: true},
			"d3.large":    {VCPUs: 2, Hypervisor: "nitro", MaxVolumes: 1},
			"c5.3xlarge":  {VCPUs: 12, Hypervisor: "nitro", MaxVolumes: 27},
			"c5.4xlarge":  {VCPUs: 16, Hypervisor: "nitro", MaxVolumes: 27},
			"inf1.xlarge": {VCPUs: 4, Hypervisor: "nitro", MaxVolumes: 26},
			"q9.large":    {VCPUs: 2, Hypervisor: "nitro", MaxVolumes: 27},
		}),
		Offerings: map[string]cloud.Section[[]string]{},
		Images: awsKnown(map[string]*cloud.AWSImage{"ami-1": {
			RootDevice: "/dev/xvda", Devices: []cloud.AWSDevice{{Name: "/dev/xvda", Type: "gp3", SizeGiB: 8}, {Name: "/dev/sdb", NoVolume: true}},
		}}),
		Subnets:   awsKnown(map[string]*cloud.AWSSubnet{"subnet-a": {Zone: "a"}, "subnet-b": {Zone: "b"}}),
		Snapshots: awsKnown(map[string]*int64{"snap-1": new(int64(1001))}),
		Templates: awsKnown(map[string]*cloud.AWSTemplate{"lt-1:$Default": {Type: "m5.large", Image: "ami-1"}}),
		Quotas: awsKnown(map[string]cloud.AWSQuota{
			"ec2/L-1216C47A": {Value: 16}, "ec2/L-34B43A08": {Value: 12}, "ec2/L-1945791B": {Value: 36},
			"ebs/L-7A658B76": {Value: 1}, "ebs/L-D18FCD1D": {Value: 1}, "ebs/L-09BD8365": {Value: 1}, "ebs/L-82ACEF56": {Value: 1},
			"ebs/L-8D977E7E": {Value: 10000},
		}),
		Instances: map[string]cloud.Section[*cloud.AWSInstance]{}, Volumes: map[string]cloud.Section[*cloud.AWSVolume]{},
	}
	for name := range a.InstanceTypes {
		a.Offerings[name] = cloud.Known([]string{"a", "b"})
	}
	a.Offerings["m7i.large"] = cloud.Known([]string{"a"})
	for _, id := range []string{"vol-1", "vol-2", "vol-3", "vol-multi", "vol-root1", "vol-root2"} {
		a.Volumes[id] = cloud.Known(&cloud.AWSVolume{State: "available", Type: "gp3", Zone: "a", SizeGiB: 8, MultiAttach: id == "vol-multi"})
	}
	for _, n := range []string{"1", "2"} {
		a.Instances["i-"+n] = cloud.Known(&cloud.AWSInstance{State: "running", Type: "m5.large", Zone: "a", Interfaces: 1})
		awsHeld("vol-root"+n, "i-"+n, "/dev/xvda")(a)
	}
	return a
}

func awsKnown[T any](values map[string]T) map[string]cloud.Section[T] {
	sections := map[string]cloud.Section[T]{}
	for key, value := range values {
		sections[key] = cloud.Known(value)
	}
	return sections
}

func awsHeld(volume, instance, device string) func(*cloud.AWS) {
	return func(a *cloud.AWS) {
		attachment := cloud.AWSAttachment{Volume: volume, Instance: instance, Device: device, State: "attached", DeleteOnTermination: device == "/dev/xvda"}
		v := a.Volumes[volume].Data
		v.State, v.Attachments = "in-use", append(v.Attachments, attachment)
		if i := a.Instances[instance].Data; i != nil {
			i.Attachments = append(i.Attachments, attachment)
		}
	}
}

// An awsSource gives only what is asked for, so that a missing question shows.
type awsSource struct{ all *cloud.AWS }

func (s awsSource) Read(_ context.Context, query cloud.Query, into *cloud.Snapshot) error {
	for _, q := range query.AWS {
		if len(into.AWS) == 0 {
			into.AWS = []*cloud.AWS{{Name: s.all.Name, Account: s.all.Account, Region: s.all.Region}}
		}
		t := into.AWS[0]
		t.Selectors = append(t.Selectors, q.Selector)
		awsCopy(&t.Volumes, s.all.Volumes, q.Volumes)
		awsCopy(&t.Instances, s.all.Instances, q.Instances)
		awsCopy(&t.InstanceTypes, s.all.InstanceTypes, q.InstanceTypes)
		awsCopy(&t.Images, s.all.Images, q.Images)
		awsCopy(&t.Subnets, s.all.Subnets, q.Subnets)
		awsCopy(&t.Snapshots, s.all.Snapshots, q.Snapshots)
		awsCopy(&t.Interfaces, s.all.Interfaces, q.Interfaces)
		awsCopy(&t.Templates, s.all.Templates, q.Templates)
		awsCopy(&t.Offerings, s.all.Offerings, q.Offerings)
		awsCopy(&t.Quotas, s.all.Quotas, q.Quotas)
		for _, search := range q.Searches {
			awsCopy(&t.Searches, s.all.Searches, []string{search.Key()})
			awsCopy(&t.Images, s.all.Images, t.Searches[search.Key()].Data)
			awsCopy(&t.Volumes, s.all.Volumes, t.Searches[search.Key()].Data)
		}
		if q.Zones {
			t.Zones = s.all.Zones
		}
		if q.Storage {
			t.Storage = s.all.Storage
		}
		if q.Running {
			t.Running = s.all.Running
		}
		if q.Reserved {
			t.Reserved = s.all.Reserved
		}
	}
	return nil
}

func awsCopy[T any](into *map[string]cloud.Section[T], from map[string]cloud.Section[T], keys []string) {
	for _, key := range keys {
		if *into == nil {
			*into = map[string]cloud.Section[T]{}
		}
		section, has := from[key]
		if !has {
			section.Status = cloud.Read
		}
		(*into)[key] = section
	}
}

func awsCheck(t *testing.T, account *cloud.AWS, plans ...*plan.Plan) *report.Report {
	t.Helper()
	snapshot, err := preflight.Gather(t.Context(), plans, awsSource{account})
	if err != nil {
		t.Fatal(err)
	}
	return check(t, snapshot, plans...)
}

// awsOutcome is the verdict and every rule behind it, as in "fail not-found".
func awsOutcome(result *report.Report) string {
	var rules []string
	for _, finding := range result.Findings {
		rules = append(rules, finding.Rule)
	}
	for _, gap := range result.Unchecked {
		rules = append(rules, "?"+gap.Rule)
	}
	slices.Sort(rules)
	return strings.Join(append([]string{string(result.Verdict)}, slices.Compact(rules)...), " ")
}

type awsCase struct {
	name, want string
	changes    []awsChange
	edits      []func(*cloud.AWS)
}

// awsTry takes changes, lists of changes, and edits of the account.
func awsTry(name, want string, parts ...any) awsCase {
	c := awsCase{name: name, want: want}
	for _, part := range parts {
		switch part := part.(type) {
		case awsChange:
			c.changes = append(c.changes, part)
		case []awsChange:
			c.changes = append(c.changes, part...)
		default:
			c.edits = append(c.edits, part.(func(*cloud.AWS)))
		}
	}
	return c
}

func runAWSCases(t *testing.T, cases ...awsCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			account := awsAccount()
			for _, edit := range c.edits {
				edit(account)
			}
			result := awsCheck(t, account, awsPlan(t, nil, c.changes...))
			if got := awsOutcome(result); got != c.want {
				t.Errorf("got %q, want %q\n%s\nunchecked: %+v", got, c.want, result.Summary, result.Unchecked)
			}
		})
	}
}
