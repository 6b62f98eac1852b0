package aws

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
)

func TestProfileRolesAndEndpoints(t *testing.T) {
	keys := func(id string) string {
		return "200 <R><AssumeRoleResult><Credentials><AccessKeyId>" + id + "</AccessKeyId><SecretAccessKey>" + secret +
			"</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></R>"
	}
	f := serve(t, map[string][]string{"AssumeRole": {keys("FIRST"), keys("SECOND")}, "DescribeVolumes": {volumePage("vol-1", "")}})
	file := filepath.Join(t.TempDir(), "credentials")
	if err := os.WriteFile(file, []byte("[ci]\naws_access_key_id=PROFILEKEY\naws_secret_access_key="+secret+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	mustRead(t, cloud.AWSQuery{Selector: cloud.AWSSelector{Region: "us-east-2"}, Storage: true, Login: map[string]string{
		"profile": "ci", "shared_credentials_files.0": file, "endpoints.0.ec2": f.url + "/own",
		"assume_role.0.role_arn": "arn:aws:iam::1:role/first", "assume_role.0.external_id": "outer", "assume_role.1.role_arn": "arn:aws:iam::2:role/second",
	}})
	roles, volumes := f.called("AssumeRole"), f.called("DescribeVolumes")[0]
	for _, pair := range [][2]string{
		{roles[0].signature, "=PROFILEKEY/"}, {roles[0].form.Get("ExternalId"), "outer"}, {roles[1].signature, "=FIRST/"},
		{volumes.signature, "=SECOND/"}, {volumes.signature, "/us-east-2/ec2/"}, {volumes.path, "/own"},
	} {
		if !strings.Contains(pair[0], pair[1]) {
			t.Errorf("%q lacks %q", pair[0], pair[1])
		}
	}
}

func TestAliasesOfOneAccountAndRegionShareATarget(t *testing.T) {
	serve(t, map[string][]string{})
	plain, same, far := cloud.AWSSelector{}, cloud.AWSSelector{Alias: "same", Region: "eu-west-1"}, cloud.AWSSelector{Alias: "far", Region: "us-east-2"}
	snapshot := mustRead(t, cloud.AWSQuery{Selector: plain}, cloud.AWSQuery{Selector: far},
		cloud.AWSQuery{Selector: same, Login: map[string]string{"access_key": "OTHER", "secret_key": secret}})
	if len(snapshot.AWS) != 2 || snapshot.FindAWS(plain) != snapshot.FindAWS(same) || snapshot.FindAWS(far).Region != "us-east-2" {
		t.Errorf("the targets are %+v", snapshot.AWS)
	}
}

func TestLoginErrors(t *testing.T) {
	const unasked = "skip_credentials_validation=true skip_requesting_account_id=true"
	for want, c := range map[string]struct{ unset, login string }{
		"no usable AWS credentials":          {"AWS_ACCESS_KEY_ID", "skip_metadata_api_check=true"},
		"no region is set":                   {"AWS_REGION", ""},
		`there is no profile "gone"`:         {"", "profile=gone"},
		"does not allow":                     {"", "allowed_account_ids.0=222222222222"},
		"cannot assume the role arn:aws:iam": {"", "assume_role.0.role_arn=arn:aws:iam::1:role/first"},
		"refused: EC2 answered AuthFailure":  {"", unasked},
	} {
		t.Run(want, func(t *testing.T) {
			serve(t, map[string][]string{"DescribeVolumes": {refusal(401, "AuthFailure")}})
			if c.unset != "" {
				t.Setenv(c.unset, "")
			}
			login := map[string]string{}
			for word := range strings.FieldsSeq(c.login) {
				name, value, _ := strings.Cut(word, "=")
				login[name] = value
			}
			if _, err := read(t, cloud.AWSQuery{Login: login, Storage: true}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

// Only a login that was never set up may leave a neighbouring cloud to an assumption.
func TestABrokenOptionalLoginIsNotAMissingOne(t *testing.T) {
	for want, profile := range map[cloud.Status]string{cloud.NoLogin: "", cloud.Failed: "[default]\ncredential_process = exit 1\n"} {
		serve(t, map[string][]string{})
		file := filepath.Join(t.TempDir(), "config")
		if err := os.WriteFile(file, []byte(profile), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		t.Setenv("AWS_CONFIG_FILE", file)
		snapshot := mustRead(t, cloud.AWSQuery{Selector: cloud.AWSSelector{Optional: true}, Volumes: []string{"vol-1"}})
		if got := snapshot.AWS[0].Volumes["vol-1"]; got.Status != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
