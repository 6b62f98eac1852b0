package cloudtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const labPassword = "lab"

// Record serves the lab whose identity service is at authURL, and saves the
// replies to a file when the test ends. Its clients log in as they do to Replay,
// and the lab's tokens reach neither them nor the file.
func Record(t testing.TB, authURL, path string) *Server {
	t.Helper()
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	r := newRecorder(authURL)
	t.Cleanup(func() {
		if err := os.WriteFile(path, r.encode(), 0o644); err != nil {
			t.Error(err)
		}
	})
	return r.serve(t)
}

// Proxy is Record without the file.
func Proxy(t testing.TB, authURL string) *Server { return newRecorder(authURL).serve(t) }

func newRecorder(authURL string) *recorder {
	r := &recorder{origins: map[string]string{}, tokens: map[string]string{}, replies: map[Request]Reply{}}
	r.learn("identity", authURL)
	return r
}

func (r *recorder) serve(t testing.TB) *Server {
	return serve(t, func(request Request, body []byte) (Reply, bool) {
		reply, err := r.forward(request, body)
		if err != nil {
			t.Log(err)
		}
		return reply, err == nil
	})
}

type recorder struct {
	mutex sync.Mutex
	// origins maps a service's type to its scheme and host in the lab.
	origins map[string]string
	tokens  map[string]string
	replies map[Request]Reply
}

func (r *recorder) learn(service, endpoint string) {
	if u, err := url.Parse(endpoint); err == nil {
		r.origins[service] = u.Scheme + "://" + u.Host
	}
}

func (r *recorder) forward(request Request, body []byte) (Reply, error) {
	service, rest, _ := strings.Cut(request.URI[1:], "/")
	r.mutex.Lock()
	address, token := r.origins[service], r.tokens[request.User]
	r.mutex.Unlock()
	body = bytes.ReplaceAll(body, []byte(Password), []byte(labPassword))
	outgoing, err := http.NewRequest(request.Method, address+"/"+rest, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	for name, value := range map[string]string{
		"Accept": "application/json", "Content-Type": "application/json",
		"X-Auth-Token": token, "OpenStack-API-Version": request.Version,
	} {
		if value != "" {
			outgoing.Header.Set(name, value)
		}
	}
	response, err := http.DefaultClient.Do(outgoing)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return Reply{}, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if request.URI == loginPath {
		r.tokens[request.User] = response.Header.Get("X-Subject-Token")
		r.learnCatalog(content)
	}

	reply := Reply{Request: request, Status: response.StatusCode}
	if response.StatusCode < 300 {
		for service, address := range r.origins {
			content = bytes.ReplaceAll(content, []byte(address), []byte(origin+"/"+service))
		}
		reply.Body = content
	}
	r.replies[request] = reply
	return reply, nil
}

func (r *recorder) learnCatalog(login []byte) {
	var reply struct {
		Token struct {
			Catalog []struct {
				Type      string
				Endpoints []struct{ URL string }
			}
		}
	}
	_ = json.Unmarshal(login, &reply)
	for _, entry := range reply.Token.Catalog {
		for _, endpoint := range entry.Endpoints {
			r.learn(entry.Type, endpoint.URL)
		}
	}
}

// encode writes one reply a line, in order.
func (r *recorder) encode() []byte {
	var lines []string
	for _, reply := range r.replies {
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(reply)
		lines = append(lines, strings.TrimSpace(line.String()))
	}
	slices.Sort(lines)
	return fmt.Appendf(nil, "[\n%s\n]\n", strings.Join(lines, ",\n"))
}
