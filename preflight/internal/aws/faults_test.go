package aws_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/aws"
	"github.com/tffit/tffit/internal/cloudtest"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestFaults(t *testing.T) {
	busy := lab + "/scenarios/busy-account-pass"
	key := func(r *http.Request, body []byte) string { return r.Header.Get("X-Amz-Target") + string(body) }
	matrix := &cloudtest.Matrix{Healthy: ruletest.LabReplies(t, busy+"/replies.json", key), Key: key, Empty: emptyEC2List, Link: linkEC2List}
	server := httptest.NewServer(matrix)
	defer server.Close()
	ruletest.SetOnly(t, map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_EC2_METADATA_DISABLED": "true", "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "lab", "AWS_SECRET_ACCESS_KEY": "lab", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	}, "AWS_")

	var recorded struct {
		Variables struct {
			IDs struct{ Value map[string]string }
		}
	}
	if err := json.Unmarshal(ruletest.ReadFile(t, busy, "plan.json"), &recorded); err != nil {
		t.Fatal(err)
	}
	ids := recorded.Variables.IDs.Value
	instance := func(name, kind string) change {
		return create("aws_instance."+name, "ami=%s instance_type=%s subnet_id=%s", ids["image"], kind, ids["subnet-us-east-1a"])
	}
	sized := func(size string) change { return volume("availability_zone=us-east-1a type=gp3 size=" + size) }
	var plans []*plan.Plan
	for name, changes := range map[string][]change{
		"pass: one of each":          {instance("app", "m5.large"), attachment("x", ids["spare"], "@aws_instance.app", "/dev/sdf"), sized("1000")},
		"pass: a replace at quota":   {{"aws_instance.big", "delete,create", "id=" + ids["big"], instance("big", "c5.2xlarge").after}},
		"fail: the vCPU quota":       {instance("app", "c5.2xlarge")},
		"fail: a start over it":      {create("aws_ec2_instance_state.idle", "instance_id=%s state=running", ids["idle"])},
		"fail: the storage quota":    {sized("1010")},
		"fail: a held volume":        {attachment("x", ids["held"], ids["big"], "/dev/sdf")},
		"fail: a device in use":      {attachment("x", ids["spare"], ids["small"], "/dev/sdf")},
		"fail: a volume that is not": {attachment("x", "vol-0123456789abcdef0", ids["big"], "/dev/sdf")},
	} {
		p := planOf(t, nil, changes...)
		p.Name, plans = name, append(plans, p)
	}
	slices.SortFunc(plans, func(a, b *plan.Plan) int { return strings.Compare(a.Name, b.Name) })
	matrix.Run(t, plans, func() cloud.Source { return &aws.Source{} })
}

// ec2List matches the start of the list in a reply, which comes before any other.
var ec2List = regexp.MustCompile(`<(\w+Set|availabilityZoneInfo)>`)

func emptyEC2List(reply []byte) []byte {
	if bytes.HasPrefix(reply, []byte("{")) {
		return []byte("{}")
	}
	at := ec2List.FindSubmatchIndex(reply)
	if at == nil {
		return nil
	}
	end := bytes.LastIndex(reply, []byte("</"+string(reply[at[2]:at[3]])+">"))
	return slices.Concat(reply[:at[1]], reply[end:])
}

func linkEC2List(reply []byte, address string) []byte {
	at := ec2List.FindIndex(reply)
	if at == nil {
		return nil
	}
	return slices.Concat(reply[:at[0]], []byte("<nextToken>"+address+cloudtest.NextPage+"</nextToken>"), reply[at[0]:])
}
