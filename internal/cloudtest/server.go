package cloudtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Password is that of every user. It also serves as the secret of an
// application credential whose id is a user's name.
const Password = "dummy-password"

// Token returns the token that the user is given.
func Token(user string) string { return tokenPrefix + user }

const (
	tokenPrefix = "dummy-token-"
	loginPath   = "/identity/v3/auth/tokens"
	// origin stands for the server's own address in a recording.
	origin = "http://cloud.invalid"
)

// A Request is what a reply is looked up by.
type Request struct {
	User   string `json:"user"`
	Method string `json:"method"`
	// URI is the path and the query.
	URI string `json:"uri"`
	// Version is the microversion header.
	Version string `json:"version,omitempty"`
}

// A Reply is one recorded exchange.
type Reply struct {
	Request
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body,omitempty"`
}

// An Interceptor may answer a request itself, and reports whether it did.
type Interceptor func(http.ResponseWriter, *http.Request) bool

// A Server replays a cloud. A request that was not recorded fails the test.
type Server struct {
	// URL has no trailing slash.
	URL string
	// CloseConnections drops those that clients keep open.
	CloseConnections func()
	// answer finds or records the reply. The body is that of a login.
	answer func(request Request, body []byte) (Reply, bool)
	t      testing.TB

	mutex        sync.Mutex
	requests     []Request
	interceptors []Interceptor
}

// Replay serves the recording in a file until the test ends.
func Replay(t testing.TB, path string) *Server {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var replies []Reply
	if err := json.Unmarshal(content, &replies); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return serve(t, func(request Request, _ []byte) (Reply, bool) {
		i := slices.IndexFunc(replies, func(r Reply) bool { return r.Request == request })
		if i < 0 {
			return Reply{}, false
		}
		return replies[i], true
	})
}

func serve(t testing.TB, answer func(Request, []byte) (Reply, bool)) *Server {
	s := &Server{t: t, answer: answer}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.URL, s.CloseConnections = listener.URL, listener.CloseClientConnections
	return s
}

// AuthURL is the address of the identity service.
func (s *Server) AuthURL() string { return s.URL + "/identity/v3" }

// Intercept puts an interceptor before the recording and the earlier ones.
func (s *Server) Intercept(i Interceptor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.interceptors = append([]Interceptor{i}, s.interceptors...)
}

// Answer intercepts the requests whose URI holds the text.
func (s *Server) Answer(text string, status int, body string) {
	s.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.RequestURI(), text) {
			return false
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	})
}

// Requests returns those received so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// ServeHTTP lets a test put the cloud behind a listener of its own.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	request := Request{User: userOf(r, body), Method: r.Method, URI: r.URL.RequestURI(), Version: r.Header.Get("OpenStack-API-Version")}
	s.mutex.Lock()
	s.requests = append(s.requests, request)
	interceptors := s.interceptors
	s.mutex.Unlock()
	if slices.ContainsFunc(interceptors, func(i Interceptor) bool { return i(w, r) }) {
		return
	}

	if request.User == "" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	status := 0
	if request.URI == loginPath {
		w.Header().Set("X-Subject-Token", Token(request.User))
		if request.Method == http.MethodGet {
			// Validating a token gives what the login gave.
			request.Method, status = http.MethodPost, http.StatusOK
		}
	}
	reply, ok := s.answer(request, body)
	if !ok {
		s.t.Errorf("no reply was recorded for %+v", request)
		w.WriteHeader(http.StatusNotImplemented)
		return
	}
	if status == 0 {
		status = reply.Status
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(bytes.ReplaceAll(reply.Body, []byte(origin), []byte(s.URL)))
}

// userOf returns "" unless the request has a valid token or secret.
func userOf(r *http.Request, body []byte) string {
	var login struct {
		Auth struct {
			Identity struct {
				Password struct {
					User struct{ Name, Password string }
				}
				Token      struct{ ID string }
				Credential struct{ ID, Secret string } `json:"application_credential"`
			}
		}
	}
	_ = json.Unmarshal(body, &login)
	identity := login.Auth.Identity
	switch {
	case identity.Password.User.Password == Password:
		return identity.Password.User.Name
	case identity.Credential.Secret == Password:
		return identity.Credential.ID
	}
	if user, ok := strings.CutPrefix(identity.Token.ID+r.Header.Get("X-Auth-Token"), tokenPrefix); ok {
		return user
	}
	return ""
}

// CloudsYAML has the entries lab-admin, lab-member and lab-reader.
func (s *Server) CloudsYAML() string {
	text := "clouds:\n"
	for _, user := range [][2]string{{"admin", "project_name: admin"}, {"member", "project_name: demo"}, {"reader", "system_scope: all"}} {
		text += fmt.Sprintf("  lab-%s:\n    region_name: RegionOne\n    auth: {auth_url: %q, username: %[1]s, password: %[3]s, %s, user_domain_name: Default, project_domain_name: Default}\n",
			user[0], s.AuthURL(), Password, user[1])
	}
	return text
}

// Configure makes CloudsYAML the only login that the test can find. It moves
// the test to a new folder, whose clouds.yaml and secure.yaml hide the user's.
func (s *Server) Configure(t testing.TB) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			t.Setenv(name, "")
		}
	}
	folder := t.TempDir()
	for name, content := range map[string]string{"clouds.yaml": s.CloudsYAML(), "secure.yaml": ""} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(folder)
}
