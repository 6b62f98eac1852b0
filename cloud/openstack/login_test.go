package openstack_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/openstack"
	"github.com/tffit/tffit/internal/cloudtest"
)

type settings = map[string]string

// A loginCase stands for the cloud's auth_url with AUTH.
type loginCase struct {
	name, cloud, admin, alias string
	block, environment, files settings
	unknown                   []string
	want                      string
}

func (c loginCase) run(t *testing.T) (*cloud.Snapshot, error) {
	expand := strings.NewReplacer("AUTH", lab(t).AuthURL(), "PASS", cloudtest.Password).Replace
	for name, value := range c.environment {
		t.Setenv(name, expand(value))
	}
	for name, content := range c.files {
		if err := os.WriteFile(name, []byte(expand(content)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	query := cloud.OpenStackQuery{Selector: cloud.OpenStackSelector{Alias: c.alias}, Login: settings{}, UnknownLogin: c.unknown, Hosts: true}
	for name, value := range c.block {
		query.Login[name] = expand(value)
	}
	var snapshot cloud.Snapshot
	source := &openstack.Source{Cloud: c.cloud, AdminCloud: c.admin}
	return &snapshot, source.Read(t.Context(), cloud.Query{OpenStack: []cloud.OpenStackQuery{query}}, &snapshot)
}

var openrc = settings{
	"OS_AUTH_URL": "AUTH", "OS_USERNAME": "member", "OS_PASSWORD": "PASS", "OS_PROJECT_NAME": "demo",
	"OS_USER_DOMAIN_NAME": "Default", "OS_PROJECT_DOMAIN_NAME": "Default", "OS_REGION_NAME": "RegionOne",
}

const entryWithoutPassword = "clouds: {prod: {auth: {auth_url: AUTH, username: member, project_name: demo, domain_name: Default}}}"

func TestLogins(t *testing.T) {
	adminToken := settings{"OS_AUTH_URL": "AUTH", "OS_TOKEN": cloudtest.Token("admin")}
	for _, c := range []loginCase{
		{name: "openrc", environment: openrc, want: "demo"},
		{name: "OS_CLOUD", environment: settings{"OS_CLOUD": "lab-admin"}, want: "admin"},
		{name: "token", environment: adminToken, want: "admin"},
		{name: "token to be scoped", block: settings{"auth_url": "AUTH", "token": cloudtest.Token("member"), "tenant_name": "demo"}, want: "demo"},
		{name: "application credential", block: settings{"auth_url": "AUTH", "application_credential_id": "member", "application_credential_secret": "PASS"}, want: "demo"},
		{name: "block over openrc", environment: openrc, block: settings{"user_name": "admin", "tenant_name": "admin"}, want: "admin"},
		{name: "block's cloud over OS_CLOUD", environment: settings{"OS_CLOUD": "lab-admin"}, block: settings{"cloud": "lab-member"}, want: "demo"},
		{name: "secure.yaml", cloud: "prod", files: settings{"clouds.yaml": entryWithoutPassword, "secure.yaml": "clouds: {prod: {auth: {password: PASS}}}"}, want: "demo"},
		{name: "password from the environment", cloud: "prod", files: settings{"clouds.yaml": entryWithoutPassword}, environment: settings{"OS_PASSWORD": "PASS"}, want: "demo"},
		{name: "flag over the default block", cloud: "lab-member", block: settings{"cloud": "lab-admin"}, want: "demo"},
		{name: "flag over a token in the environment", cloud: "lab-member", environment: adminToken, want: "demo"},
		{name: "alias keeps its cloud", cloud: "lab-member", alias: "ops", block: settings{"cloud": "lab-admin"}, want: "admin"},
		{name: "alias without a login takes the flag", cloud: "lab-member", alias: "ops", block: settings{"region": "RegionOne"}, want: "demo"},
		{name: "unknown password", environment: openrc, unknown: []string{"password"}, want: "demo"},
		{name: "flag settles an unknown target", cloud: "lab-member", unknown: []string{"cloud", "region", "tenant_name"}, want: "demo"},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot, err := c.run(t)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "project", snapshot.OpenStack[0].Project, c.want)
		})
	}
}

func TestTheAdminIgnoresTheMembersEnvironment(t *testing.T) {
	snapshot, err := loginCase{admin: "lab-admin", environment: settings{"OS_AUTH_URL": "AUTH", "OS_TOKEN": cloudtest.Token("member")}}.run(t)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "project and hosts", []any{snapshot.OpenStack[0].Project, snapshot.OpenStack[0].Hosts.Status}, []any{"demo", cloud.Read})
}

func TestAnUnknownTargetIsNotGuessed(t *testing.T) {
	for _, c := range []loginCase{
		{name: "cloud", environment: openrc, unknown: []string{"cloud"}},
		{name: "region", environment: openrc, unknown: []string{"password", "region"}},
		{name: "tenant_id", cloud: "lab-member", alias: "other", unknown: []string{"tenant_id"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			snapshot, err := c.run(t)
			if err != nil {
				t.Fatal(err)
			}
			target := snapshot.FindOpenStack(cloud.OpenStackSelector{Alias: c.alias})
			equal(t, "unread", unreadSections(target), map[string]cloud.Status{"hosts": cloud.Failed})
			equal(t, "reason", target.Hosts.Reason, "the provider's "+c.name+" is not known before the apply")
		})
	}
}

func TestBadLoginsNameTheCauseAndNoSecret(t *testing.T) {
	const secret = "hunter2"
	for _, c := range []loginCase{
		{name: "none", want: "no OpenStack login: pass --os-cloud"},
		{name: "wrong password", environment: openrc, block: settings{"password": secret}, want: "refused the credentials (401 Unauthorized); check"},
		{name: "unknown cloud", cloud: "prod", want: "(lab-admin, lab-member, lab-reader)"},
		{name: "unknown admin cloud", cloud: "lab-member", admin: "ops", want: `no cloud "ops"`},
		{name: "no password", cloud: "prod", files: settings{"clouds.yaml": entryWithoutPassword}, want: "there is no password"},
		{name: "no user", block: settings{"auth_url": "AUTH", "password": secret}, want: "do not go together"},
		{name: "entry without auth", cloud: "prod", files: settings{"clouds.yaml": "clouds: {prod: {}}"}, want: "no auth_url"},
		{name: "malformed secure.yaml", cloud: "lab-member", files: settings{"secure.yaml": "clouds: {lab-member: {auth: " + secret + "}}"}, want: "secure.yaml is malformed; correct line 1"},
		{name: "no URL", environment: openrc, block: settings{"auth_url": "keystone"}, want: "not an http or https URL"},
		{name: "unknown region", cloud: "lab-member", block: settings{"region": "Mars"}, want: `no region "Mars"; name one that it has (RegionOne)`},
		{name: "unknown endpoint type", cloud: "lab-member", block: settings{"endpoint_type": "secret"}, want: "use public, internal or admin"},
		{name: "bad key", cloud: "lab-member", block: settings{"cert": "x", "key": secret}, want: "not a PEM pair"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := c.run(t)
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), secret) {
				t.Errorf("got %v, want %q and no secret", err, c.want)
			}
		})
	}
}

func TestAKeystoneThatMisbehaves(t *testing.T) {
	for want, fault := range map[string]cloudtest.Interceptor{
		"did not answer in time":          hang,
		"did not answer as Keystone does": answer(http.StatusCreated, "<html>Welcome</html>"),
		"answered 404 Not Found":          answer(http.StatusNotFound, ""),
	} {
		t.Run(want, func(t *testing.T) {
			lab(t).Intercept(fault)
			ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
			defer cancel()
			err := memberAndAdmin().Read(ctx, cloud.Query{OpenStack: []cloud.OpenStackQuery{{Flavors: true}}}, &cloud.Snapshot{})
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestCertificates(t *testing.T) {
	secured := httptest.NewUnstartedServer(lab(t))
	secured.Config.ErrorLog = log.New(io.Discard, "", 0)
	secured.StartTLS()
	defer secured.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secured.Certificate().Raw})
	if err := os.WriteFile("ca.pem", authority, 0o600); err != nil {
		t.Fatal(err)
	}
	logIn := func(name, value string) error {
		block := settings{"auth_url": secured.URL + "/identity", "token": cloudtest.Token("member"), name: value}
		return new(openstack.Source).Read(t.Context(), cloud.Query{OpenStack: []cloud.OpenStackQuery{{Login: block, Flavors: true}}}, &cloud.Snapshot{})
	}
	for _, trust := range [][2]string{{"cacert_file", "ca.pem"}, {"cacert_file", string(authority)}, {"insecure", "true"}} {
		if err := logIn(trust[0], trust[1]); err != nil {
			t.Errorf("with %s: %v", trust[0], err)
		}
	}
	if err := logIn("insecure", "false"); err == nil || !strings.Contains(err.Error(), "not trusted; name its CA") {
		t.Errorf("without trust: %v", err)
	}
}

func TestClientCertificates(t *testing.T) {
	secured := httptest.NewUnstartedServer(lab(t))
	secured.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	secured.StartTLS()
	defer secured.Close()
	key, err := x509.MarshalPKCS8PrivateKey(secured.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	block := settings{
		"auth_url": secured.URL + "/identity", "token": cloudtest.Token("member"), "insecure": "true",
		"cert": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secured.Certificate().Raw})),
		"key":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	equal(t, "project", read(t, new(openstack.Source), cloud.OpenStackQuery{Login: block, Flavors: true}).Project, "demo")
}

func TestAnAliasKeepsItsProject(t *testing.T) {
	lab(t).Intercept(on("auth/tokens", func(_ http.ResponseWriter, r *http.Request) bool {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"scope":{"project":{"domain":{"name":"Default"},"name":"staging"}}`) {
			t.Errorf("the login is not scoped to the alias's project: %s", body)
		}
		return false
	}))
	read(t, memberAndAdmin(), cloud.OpenStackQuery{Selector: cloud.OpenStackSelector{Alias: "b", ProjectName: "staging"}, Flavors: true})
}

func TestEndpointOverrides(t *testing.T) {
	server := lab(t)
	server.Answer("/elsewhere/v2.1/os-keypairs", http.StatusOK, `{"keypairs": [{"keypair": {"name": "overridden"}}]}`)
	query := cloud.OpenStackQuery{Login: settings{"endpoint_overrides.compute": server.URL + "/elsewhere/v2.1/"}, KeyPairs: true}
	equal(t, "key pairs", read(t, memberAndAdmin(), query).KeyPairs.Data, []string{"overridden"})
}

func TestTheDefaultProvidersUserIsPreferred(t *testing.T) {
	server := lab(t)
	project := read(t, memberAndAdmin(), cloud.OpenStackQuery{Flavors: true}).ProjectID
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("X-Auth-Token") != cloudtest.Token("colleague") {
			return false
		}
		w.Header().Set("X-Subject-Token", cloudtest.Token("colleague"))
		return answer(http.StatusOK, `{"token": {"user": {"id": "colleague"}, "project": {"id": "`+project+`"},
			"catalog": [{"type": "compute", "endpoints": [{"interface": "public", "region": "RegionOne"}]}]}}`)(w, r)
	})
	target := read(t, memberAndAdmin(),
		cloud.OpenStackQuery{Selector: cloud.OpenStackSelector{Alias: "b"}, Login: settings{"auth_url": server.AuthURL(), "token": cloudtest.Token("colleague")}, KeyPairs: true},
		cloud.OpenStackQuery{Flavors: true})
	equal(t, "name and key pairs", []any{target.Name, target.KeyPairs.Data}, []any{"lab-member", []string{"deploy"}})
}
