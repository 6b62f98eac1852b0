package aws

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/google/go-cmp/cmp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/readonly"
)

// A fake is every AWS endpoint at once, the metadata service included.
type fake struct {
	url string
	mu  sync.Mutex
	// replies has those of each action in turn, as "STATUS BODY". The last repeats.
	// <R> stands for the action's own root element.
	replies map[string][]string
	calls   []call
}

type call struct {
	action, path, signature string
	form                    url.Values
}

const secret = "hush-hush"

func serve(t *testing.T, replies map[string][]string) *fake {
	f := &fake{replies: replies}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.url = server.URL
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": f.url, "AWS_EC2_METADATA_SERVICE_ENDPOINT": f.url, "AWS_REGION": "eu-west-1",
		"AWS_ACCESS_KEY_ID": "ENVKEY", "AWS_SECRET_ACCESS_KEY": secret, "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	firstBackoff = time.Millisecond
	if f.replies["GetCallerIdentity"] == nil {
		f.replies["GetCallerIdentity"] = []string{"200 <R><GetCallerIdentityResult><Account>111111111111</Account></GetCallerIdentityResult></R>"}
	}
	return f
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	form, _ := url.ParseQuery(string(body))
	action := form.Get("Action")
	if _, target, found := strings.Cut(r.Header.Get("X-Amz-Target"), "."); found {
		action = target
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls = append(f.calls, call{action, r.URL.Path, r.Header.Get("Authorization"), form})
	replies, status := f.replies[action], 0
	if len(replies) == 0 {
		http.NotFound(w, r)
		return
	}
	if len(replies) > 1 {
		f.replies[action] = replies[1:]
	}
	_, _ = fmt.Sscan(replies[0], &status)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, strings.ReplaceAll(replies[0][len("200 "):], "R>", action+"Response>"))
}

func (f *fake) called(action string) []call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.calls), func(c call) bool { return c.action != action })
}

func refusal(status int, code string) string {
	return fmt.Sprintf("%d <Response><Errors><Error><Code>%s</Code><Message>%s</Message></Error></Errors></Response>", status, code, secret)
}

func volumePage(id, next string) string {
	return fmt.Sprintf(`200 <R><volumeSet><item><volumeId>%s</volumeId><size>10</size><iops>100</iops><volumeType>io2</volumeType>
		<availabilityZone>a</availabilityZone><status>in-use</status><multiAttachEnabled>true</multiAttachEnabled><attachmentSet>
		<item><instanceId>i-1</instanceId><device>/dev/sdf</device><status>attached</status></item>
		<item><instanceId>i-2</instanceId><status>detached</status></item></attachmentSet></item></volumeSet><nextToken>%s</nextToken></R>`, id, next)
}

func read(t *testing.T, queries ...cloud.AWSQuery) (*cloud.Snapshot, error) {
	t.Helper()
	snapshot := &cloud.Snapshot{}
	err := new(Source).Read(t.Context(), cloud.Query{AWS: queries}, snapshot)
	var saved bytes.Buffer
	if err := snapshot.Encode(&saved); err != nil {
		t.Fatal(err)
	}
	if told := fmt.Sprint(err, saved.String()); strings.Contains(told, secret) {
		t.Errorf("a secret got out: %s", told)
	}
	return snapshot, err
}

func mustRead(t *testing.T, queries ...cloud.AWSQuery) *cloud.Snapshot {
	t.Helper()
	snapshot, err := read(t, queries...)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestNothingAskedNothingSent(t *testing.T) {
	f := serve(t, map[string][]string{})
	equal(t, len(mustRead(t).AWS)+len(f.calls), 0)
}

func TestPagesThroughThrottling(t *testing.T) {
	throttle := refusal(503, "RequestLimitExceeded")
	f := serve(t, map[string][]string{"DescribeVolumes": {volumePage("vol-1", "two"), throttle, throttle, throttle, throttle, volumePage("vol-2", "")}})
	equal(t, mustRead(t, cloud.AWSQuery{Storage: true}).AWS[0].Storage, cloud.Known(map[string]cloud.AWSStorage{"io2": {GiB: 20, IOPS: 200}}))
	equal(t, f.called("DescribeVolumes")[5].form.Get("NextToken"), "two")
}

func TestAMissingVolumeIsReadAndNil(t *testing.T) {
	f := serve(t, map[string][]string{"DescribeVolumes": {volumePage("vol-1", "")}})
	source, snapshot := new(Source), &cloud.Snapshot{}
	for range 2 {
		if err := source.Read(t.Context(), cloud.Query{AWS: []cloud.AWSQuery{{Volumes: []string{"vol-1", "vol-9"}}}}, snapshot); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, snapshot.AWS[0].Volumes, map[string]cloud.Section[*cloud.AWSVolume]{"vol-9": {Status: cloud.Read}, "vol-1": cloud.Known(&cloud.AWSVolume{
		State: "in-use", Type: "io2", Zone: "a", SizeGiB: 10, IOPS: 100, MultiAttach: true,
		Attachments: []cloud.AWSAttachment{{Volume: "vol-1", Instance: "i-1", Device: "/dev/sdf", State: "attached"}},
	})})
	equal(t, len(f.calls), 2)
}

func TestABadAnswerSpoilsOnlyItsSection(t *testing.T) {
	for reason, c := range map[string]struct {
		status  cloud.Status
		replies []string
	}{
		"EC2 answered UnauthorizedOperation":      {cloud.Denied, []string{volumePage("vol-1", "two"), refusal(403, "UnauthorizedOperation")}},
		"EC2 kept answering RequestLimitExceeded": {cloud.Failed, []string{refusal(503, "RequestLimitExceeded")}},
		"EC2 answered InternalError":              {cloud.Failed, []string{refusal(500, "InternalError")}},
		"EC2 sent the same page twice":            {cloud.Failed, []string{volumePage("vol-1", "again")}},
		"EC2 sent an answer that made no sense":   {cloud.Failed, []string{"200 <R><volumeSet><item><size>x</size></item></volumeSet></R>"}},
	} {
		t.Run(reason, func(t *testing.T) {
			serve(t, map[string][]string{"DescribeVolumes": c.replies, "DescribeAvailabilityZones": {"200 <R></R>"}})
			target := mustRead(t, cloud.AWSQuery{Storage: true, Zones: true}).AWS[0]
			equal(t, target.Storage, cloud.Section[map[string]cloud.AWSStorage]{Status: c.status, Reason: reason})
			equal(t, target.Zones.Status, cloud.Read)
		})
	}
}

func TestUseAndTemplates(t *testing.T) {
	instance := func(id, more string) string {
		return "<item><instanceId>" + id + "</instanceId><instanceType>m5.large</instanceType><instanceState><name>running</name></instanceState>" + more + "</item>"
	}
	page := func(instances, next string) string {
		return "200 <R><reservationSet><item><instancesSet>" + instances + "</instancesSet></item></reservationSet><nextToken>" + next + "</nextToken></R>"
	}
	reservation := "<item><ownerId>%s</ownerId><instanceType>c5.large</instanceType><availableInstanceCount>3</availableInstanceCount></item>"
	serve(t, map[string][]string{
		"DescribeInstances": {
			page(instance("i-1", "")+instance("i-2", "<instanceLifecycle>spot</instanceLifecycle>"), "two"),
			page(instance("i-3", "")+instance("i-4", "<placement><tenancy>host</tenancy></placement>"), ""),
		},
		"DescribeCapacityReservations":   {fmt.Sprintf("200 <R><capacityReservationSet>"+reservation+reservation+"</capacityReservationSet></R>", "111111111111", "222222222222")},
		"DescribeLaunchTemplateVersions": {refusal(400, "InvalidLaunchTemplateName.NotFoundException")},
	})
	target := mustRead(t, cloud.AWSQuery{Running: true, Reserved: true, Templates: []string{"web:$Latest"}}).AWS[0]
	equal(t, target.Running.Data, []cloud.AWSUse{{Type: "m5.large", Count: 2}, {Type: "m5.large", Spot: true, Count: 1}})
	equal(t, target.Reserved.Data, []cloud.AWSUse{{Type: "c5.large", Count: 3}})
	equal(t, target.Templates["web:$Latest"], cloud.Known[*cloud.AWSTemplate](nil))
}

func TestQuotas(t *testing.T) {
	const missing, five = `400 {"__type": "NoSuchResourceException"}`, `200 {"Quota": {"Value": 5}}`
	for name, c := range map[string]struct {
		own, usual []string
		status     cloud.Status
		value      float64
	}{
		"throttled":      {[]string{`400 {"__type": "TooManyRequestsException"}`, five}, nil, cloud.Read, 5},
		"only a default": {[]string{missing}, []string{five}, cloud.Read, 5},
		"none":           {[]string{missing}, []string{missing}, cloud.Absent, 0},
		"denied":         {[]string{`400 {"__type": "AccessDeniedException"}`}, []string{five}, cloud.Denied, 0},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, map[string][]string{"GetServiceQuota": c.own, "GetAWSDefaultServiceQuota": c.usual})
			got := mustRead(t, cloud.AWSQuery{Quotas: []string{"ec2/L-1"}}).AWS[0].Quotas["ec2/L-1"]
			equal(t, got.Status, c.status)
			equal(t, got.Data.Value, c.value)
		})
	}
}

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

func TestAnOptionalQuery(t *testing.T) {
	f := serve(t, map[string][]string{"DescribeVolumes": {volumePage("vol-1", "")}})
	var query cloud.Query
	query.AskAWSVolume("", "vol-1")
	equal(t, mustRead(t, query.AWS...).FindAWSVolume("", "vol-1").Data.State, "in-use")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	equal(t, mustRead(t, query.AWS...).FindAWSVolume("", "vol-1").Status, cloud.Failed)
	equal(t, len(f.calls), 1)
}

func TestWritesAreRefused(t *testing.T) {
	f := serve(t, map[string][]string{})
	settings, err := loadConfig(t.Context(), nil, true, "")
	if err != nil {
		t.Fatal(err)
	}
	_, err = newSTS(settings, nil).AssumeRoot(t.Context(), &sts.AssumeRootInput{})
	if !errors.Is(err, readonly.ErrWrite) || len(f.calls) > 0 {
		t.Errorf("got %v after %d requests", err, len(f.calls))
	}
}

func TestRequestsAreLogged(t *testing.T) {
	f := serve(t, map[string][]string{"DescribeVolumes": {refusal(503, "RequestLimitExceeded"), volumePage("vol-1", "")}})
	var lines []string
	ctx := readonly.WithLog(t.Context(), func(line string) {
		line, _, _ = strings.Cut(strings.TrimPrefix(line, "POST "+f.url+" "), " in ")
		lines = append(lines, line)
	})
	if err := new(Source).Read(ctx, cloud.Query{AWS: []cloud.AWSQuery{{Storage: true}}}, &cloud.Snapshot{}); err != nil {
		t.Fatal(err)
	}
	equal(t, lines, []string{"GetCallerIdentity: 200", "DescribeVolumes: 503", "DescribeVolumes: 200"})
}
