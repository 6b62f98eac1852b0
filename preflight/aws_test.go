package preflight_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/internal/openstack/openstacktest"
	"github.com/tffit/tffit/preflight/report"
)

const awsLab = "../testdata/lab/aws"

// An awsScenario is a folder of the AWS lab, with its model-labelled truth.
type awsScenario struct {
	dir        string
	Verdict    report.Verdict
	Rule       string
	AlsoAccept []report.Verdict `json:"also_accept"`
}

func eachAWSScenario(t *testing.T, test func(*testing.T, awsScenario, *cloud.Snapshot)) {
	dirs, err := filepath.Glob(awsLab + "/scenarios/*")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			s := awsScenario{dir: dir}
			if err := json.Unmarshal(readFile(t, dir, "truth.json"), &s); err != nil {
				t.Fatal(err)
			}
			test(t, s, awsSnapshot(t, dir))
		})
	}
}

func awsSnapshot(t *testing.T, dir string) *cloud.Snapshot {
	t.Helper()
	snapshot, err := cloud.Decode(bytes.NewReader(readFile(t, dir, "snapshot.json")))
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func awsLoad(t *testing.T, path string) *plan.Plan {
	t.Helper()
	p, err := plan.Load(path, plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (s awsScenario) grade(t *testing.T, result *report.Report) {
	t.Helper()
	if got := awsOutcome(result); got != strings.TrimSpace(string(s.Verdict)+" "+s.Rule) &&
		(!slices.Contains(s.AlsoAccept, result.Verdict) || !strings.Contains(got, " "+s.Rule)) {
		t.Errorf("got %q (%s; unchecked: %+v), want %s %s", got, result.Summary, result.Unchecked, s.Verdict, s.Rule)
	}
}

func TestAWSScenarios(t *testing.T) {
	eachAWSScenario(t, func(t *testing.T, s awsScenario, snapshot *cloud.Snapshot) {
		p := awsLoad(t, filepath.Join(s.dir, "plan.json"))
		s.grade(t, check(t, snapshot, p))
		if blind := check(t, &cloud.Snapshot{}, p); blind.Verdict != report.Incomplete {
			t.Errorf("without a snapshot the verdict is %s", blind.Verdict)
		}
	})
}

// awsFolder loads HCL, by default with an empty state.
func awsFolder(t *testing.T, files map[string][]byte) *plan.Plan {
	t.Helper()
	dir := t.TempDir()
	if files["terraform.tfstate"] == nil {
		files["terraform.tfstate"] = []byte(`{"version": 4, "resources": []}`)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return awsLoad(t, dir)
}

func TestAWSScenariosFromHCL(t *testing.T) {
	eachAWSScenario(t, func(t *testing.T, s awsScenario, snapshot *cloud.Snapshot) {
		var recorded struct {
			Variables struct {
				IDs struct{ Value json.RawMessage }
			}
			Imports json.RawMessage `json:"prior_state"`
		}
		if err := json.Unmarshal(readFile(t, s.dir, "plan.json"), &recorded); err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(recorded.Imports, []byte("resources")) {
			t.Skip("the lab keeps no state file")
		}
		s.grade(t, check(t, snapshot, awsFolder(t, map[string][]byte{
			"main.tf": readFile(t, s.dir, "main.tf"), "provider.tf": readFile(t, awsLab, "provider.tf"),
			"terraform.tfvars.json": []byte(`{"ids": ` + string(recorded.Variables.IDs.Value) + "}"),
		})))
	})
}

func TestAWSDataSources(t *testing.T) {
	const source = `
data "aws_availability_zones" "all" { exclude_names = ["EXCLUDED"] }
data "aws_ami" "base" {
  most_recent = true
  owners      = ["self"]
  filter {
    name   = "name"
    values = ["base-*"]
  }
}
data "aws_ebs_volume" "data" {
  filter {
    name   = "tag:Name"
    values = ["data"]
  }
}
resource "aws_instance" "app" {
  ami               = data.aws_ami.base.id
  instance_type     = "m5.large"
  availability_zone = data.aws_availability_zones.all.names[0]
}
resource "aws_volume_attachment" "data" {
  volume_id   = data.aws_ebs_volume.data.id
  instance_id = aws_instance.app.id
  device_name = "/dev/sdf"
}`
	for _, c := range []struct {
		excluded, want string
		volumes        []string
	}{
		{"b", "pass", []string{"vol-1"}},
		{"a", "fail volume-zone-mismatch", []string{"vol-1"}},
		{"b", "incomplete ?volume-not-available", []string{"vol-1", "vol-2"}},
	} {
		account := awsAccount()
		account.Searches = awsKnown(map[string][]string{
			cloud.AWSSearch{Kind: "zone"}.Key(): {"a", "b"},
			cloud.AWSSearch{Kind: "image", Owners: []string{"self"}, Filters: map[string][]string{"name": {"base-*"}}}.Key(): {"ami-1", "ami-older"},
			cloud.AWSSearch{Kind: "volume", Filters: map[string][]string{"tag:Name": {"data"}}}.Key():                        c.volumes,
		})
		result := awsCheck(t, account, awsFolder(t, map[string][]byte{"main.tf": []byte(strings.Replace(source, "EXCLUDED", c.excluded, 1))}))
		if got := awsOutcome(result); got != c.want {
			t.Errorf("got %q (%+v), want %q", got, result.Unchecked, c.want)
		}
	}
}

func TestAWSIsNotAskedForWhatTakesNothing(t *testing.T) {
	p := awsPlan(t, nil, awsNew("aws_s3_bucket.b", ""), awsNew("aws_db_instance.d", ""), awsNew("aws_launch_template.t", "name=t"),
		awsChange{"aws_instance.old", "delete", "id=i-1", ""},
		awsChange{"aws_instance.app", "update", "id=i-2 instance_type=m5.large", `id=i-2 instance_type=m5.large tags={"a":"b"}`})
	if asked := preflight.Needs([]*plan.Plan{p}, nil).AWS; len(asked) > 0 {
		t.Errorf("asked %+v", asked)
	}
	if result := check(t, nil, p); result.Verdict != report.Pass || len(result.Targets) > 0 {
		t.Errorf("%s on %v", result.Verdict, result.Targets)
	}
}

func TestAWSProviderBlock(t *testing.T) {
	type object = map[string]any
	block := func(role object) *plan.Plan {
		return awsPlan(t, object{"region": object{"constant_value": "eu-west-1"}, "assume_role": []object{{"role_arn": role}}},
			awsVolume(""), awsServer("region=us-east-2"))
	}
	const arn = "arn:aws:iam::111111111111:role/ci"
	var regions []string
	for _, q := range preflight.Needs([]*plan.Plan{block(object{"constant_value": arn})}, nil).AWS {
		if regions = append(regions, q.Selector.Region); q.Login["assume_role.0.role_arn"] != arn {
			t.Errorf("the login is %v", q.Login)
		}
	}
	if !slices.Equal(regions, []string{"eu-west-1", "us-east-2"}) {
		t.Errorf("asked in %v", regions)
	}
	if result := awsCheck(t, awsAccount(), block(object{"references": []string{"local.role"}})); result.Verdict != report.Incomplete || len(result.Targets) > 0 {
		t.Errorf("with an unknown role: %s on %v", result.Verdict, result.Targets)
	}
}

func TestAWSAdvice(t *testing.T) {
	dir := awsLab + "/scenarios/vcpu-quota-fail"
	var got []string
	for _, suggestion := range check(t, awsSnapshot(t, dir), awsLoad(t, dir+"/plan.json")).Suggestions {
		got = append(got, suggestion.Kind)
		if suggestion.Kind == "raise-quota" && !strings.HasSuffix(suggestion.Command, "--quota-code L-1216C47A --desired-value 18") {
			t.Errorf("the command is %q", suggestion.Command)
		}
	}
	if !slices.Equal(got, []string{"edit-count", "raise-quota"}) {
		t.Errorf("suggested %v", got)
	}
}

func TestAPlanSpansAWSAndOpenStack(t *testing.T) {
	dir, other := awsLab+"/scenarios/volume-in-use-fail", openstacktest.ReadScenario(t, "quota-create-first-short")
	p, snapshot := other.Plan(t), other.Snapshot(t, "admin")
	p.Changes, snapshot.AWS = append(awsLoad(t, dir+"/plan.json").Changes, p.Changes...), awsSnapshot(t, dir).AWS
	result := check(t, snapshot, p)
	if got := awsOutcome(result); got != "fail quota-exceeded volume-not-available" || len(result.Targets) != 2 {
		t.Errorf("got %q on %v", got, result.Targets)
	}
}
