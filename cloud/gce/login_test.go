package gce

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func userLogin(f *fake) string {
	return `{"type": "authorized_user", "client_secret": "secret", "refresh_token": "secret", "token_uri": "` + f.url + `/token"}`
}

func writeFile(t *testing.T, name, text string) string {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestLogins(t *testing.T) {
	type arguments = map[string]string
	noToken := func(t *testing.T) { t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "") }
	for name, test := range map[string]struct {
		set  func(*testing.T, *fake) arguments
		want string
	}{
		"a token in the environment": {func(*testing.T, *fake) arguments { return nil }, "secret-token"},
		"the block's token first":    {func(*testing.T, *fake) arguments { return arguments{"access_token": "own"} }, "own"},
		"the block's credentials":    {func(_ *testing.T, f *fake) arguments { return arguments{"credentials": userLogin(f)} }, "exchanged"},
		"a file in the environment": {func(t *testing.T, f *fake) arguments {
			noToken(t)
			t.Setenv("GOOGLE_CREDENTIALS", writeFile(t, filepath.Join(t.TempDir(), "key.json"), userLogin(f)))
			return nil
		}, "exchanged"},
		"application default credentials": {func(t *testing.T, f *fake) arguments {
			noToken(t)
			writeFile(t, filepath.Join(os.Getenv("HOME"), ".config/gcloud/application_default_credentials.json"), userLogin(f))
			return nil
		}, "exchanged"},
		"the metadata service": {func(t *testing.T, _ *fake) arguments { noToken(t); return nil }, "machine"},
		"impersonation": {func(*testing.T, *fake) arguments {
			return arguments{"impersonate_service_account": "apply@p.example", "impersonate_service_account_delegates": "via@p.example"}
		}, "impersonated"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			f.Handle("POST /token", say(`{"access_token": "exchanged"}`))
			f.Handle("GET /computeMetadata/v1/instance/service-accounts/default/token", say(`{"access_token": "machine", "expires_in": 60}`))
			f.HandleFunc("POST /iam/projects/-/serviceAccounts/apply@p.example:generateAccessToken", func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if r.Header.Get("Authorization") == "Bearer secret-token" && strings.Contains(string(body), "serviceAccounts/via@p.example") {
					say(`{"accessToken": "impersonated"}`)(w, r)
				}
			})
			query := disks(dataDisk)
			query.Login = test.set(t, f)
			mustRead(t, query)
			if got := f.seen()[len(f.seen())-1].Header.Get("Authorization"); got != "Bearer "+test.want {
				t.Errorf("sent %q", got)
			}
		})
	}
}

func TestBadLogins(t *testing.T) {
	for name, test := range map[string]struct{ argument, value, want string }{
		"none":                 {"", "", "no Google credentials were found"},
		"a broken key":         {"credentials", `{"private_key": "secret`, "neither JSON nor"},
		"another kind of JSON": {"credentials", `{"type": "secret"}`, "not a service account key"},
		"a revoked login":      {"credentials", "LOGIN", "were refused (400)"},
		"an expired token":     {"access_token", "secret", "401"},
		"a bad endpoint":       {"compute_custom_endpoint", "secret", "not an http"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t)
			t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
			f.Handle("POST /token", refuse(http.StatusBadRequest, "invalid_grant"))
			f.serve(dataDisk, refuse(http.StatusUnauthorized, "authError"))
			query := disks(dataDisk)
			query.Login = map[string]string{test.argument: strings.Replace(test.value, "LOGIN", userLogin(f), 1)}
			if _, err := read(t, query); err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestSilentEndpoint(t *testing.T) {
	newFake(t)
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer silent.Close()
	query := disks(dataDisk)
	query.Login = map[string]string{"compute_custom_endpoint": silent.URL}
	if _, err := read(t, query); err == nil || !strings.Contains(err.Error(), "closed the connection") {
		t.Errorf("got %v", err)
	}
}
