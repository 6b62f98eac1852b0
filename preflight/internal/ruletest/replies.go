package ruletest

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

var repliesFrom = flag.String("replies-from", "", "the address of the lab whose replies a fault matrix records anew")

// A labReply keeps the Server header, by which the AWS source knows an emulator.
type labReply struct {
	Status int    `json:"status"`
	Server string `json:"server"`
	Body   string `json:"body"`
}

// LabReplies serves a file of replies by their keys, and refuses other requests.
// With -replies-from it asks that lab instead, and rewrites the file.
func LabReplies(t *testing.T, file string, key func(r *http.Request, body []byte) string) http.Handler {
	var lock sync.Mutex
	replies := map[string]labReply{}
	lab, err := url.Parse(*repliesFrom)
	if *repliesFrom == "" {
		err = json.Unmarshal(ReadFile(t, file), &replies)
	} else {
		t.Cleanup(func() { saveReplies(t, file, replies) })
	}
	if err != nil {
		t.Fatal(err)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		lock.Lock()
		defer lock.Unlock()
		reply, known := replies[key(r, body)]
		switch {
		case known:
		case *repliesFrom == "":
			reply.Status = http.StatusBadRequest
		default:
			live := httptest.NewRecorder()
			httputil.NewSingleHostReverseProxy(lab).ServeHTTP(live, r.WithContext(t.Context()))
			reply = labReply{live.Code, live.Header().Get("Server"), trimmed(live.Body.String())}
			replies[key(r, body)] = reply
		}
		w.Header().Set("Server", reply.Server)
		w.WriteHeader(reply.Status)
		_, _ = io.WriteString(w, reply.Body)
	})
}

// trimmed drops the bulkiest parts of EC2's replies that tffit does not read.
// Parsing them would be most of a matrix's cost.
func trimmed(body string) string {
	body = strings.ReplaceAll(strings.Join(strings.Fields(body), " "), "> <", "><")
	for name := range strings.FieldsSeq(`networkInfo processorInfo placementGroupInfo memoryInfo ebsOptimizedInfo supported\w+ \w+Supported
		groupSet metadataOptions privateIpAddressesSet association attachment monitoring stateReason \w*[dD]nsName \w+Time`) {
		body = regexp.MustCompile("<"+name+">.*?</"+name+">").ReplaceAllString(body, "")
	}
	return body
}

func saveReplies(t *testing.T, file string, replies map[string]labReply) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(replies); err != nil {
		t.Error(err)
	}
	if err := os.WriteFile(file, text.Bytes(), 0o644); err != nil {
		t.Error(err)
	}
}

// SetOnly replaces the variables that have these prefixes, so that a test finds
// no login and no endpoint but its own.
func SetOnly(t *testing.T, values map[string]string, prefixes ...string) {
	for _, variable := range os.Environ() {
		for _, prefix := range prefixes {
			name, _, _ := strings.Cut(variable, "=")
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "")
			}
		}
	}
	for name, value := range values {
		t.Setenv(name, value)
	}
}
