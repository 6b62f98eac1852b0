package main

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tffit/tffit/internal/cloudtest"
)

// A faultyLab is the recorded cloud, with at most one thing wrong at a time.
type faultyLab struct {
	*cloudtest.Server
	fault atomic.Pointer[cloudtest.Interceptor]
	// hung gets a value when a request hangs.
	hung chan struct{}
}

// These scripts run the command against the lab's recorded replies, as a member
// with an admin's help. `cloud FAULT ARGUMENT...` says what is wrong from then on.
func TestFaultScripts(t *testing.T) {
	type labKey struct{}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/faults",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"cloud": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Value(labKey{}).(*faultyLab).spoil(ts, args)
			},
			"await-hang": func(ts *testscript.TestScript, _ bool, _ []string) {
				select {
				case <-ts.Value(labKey{}).(*faultyLab).hung:
				case <-time.After(time.Minute):
					ts.Fatalf("no request hung")
				}
			},
		},
		Setup: func(env *testscript.Env) error {
			lab := &faultyLab{Server: cloudtest.Replay(t, "../../cloud/openstack/testdata/replies.json"), hung: make(chan struct{}, 1)}
			lab.Answer("/messages", http.StatusOK, `{"messages": []}`)
			lab.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				fault := lab.fault.Load()
				return fault != nil && r.Header.Get(askHealthy) == "" && (*fault)(w, r)
			})
			env.Values[labKey{}] = lab
			env.Setenv("LAB", lab.URL)
			env.Setenv("OS_CLIENT_CONFIG_FILE", filepath.Join(env.WorkDir, "clouds.yaml"))
			env.Setenv("OS_CLOUD", "lab-member")
			env.Setenv("TFFIT_OS_ADMIN_CLOUD", "lab-admin")
			return errors.Join(
				os.WriteFile(filepath.Join(env.WorkDir, "clouds.yaml"), []byte(lab.CloudsYAML()), 0o600),
				os.CopyFS(env.WorkDir, os.DirFS("testdata/faults/configurations")),
			)
		},
	})
}

const askHealthy = "X-Healthy"

func (l *faultyLab) spoil(ts *testscript.TestScript, args []string) {
	var fault cloudtest.Interceptor
	switch args[0] {
	case "hangs":
		fault = l.hanging(args[1])
	case "lacks":
		fault = l.editing("auth/tokens", func(body []byte) []byte { return withoutServices(body, args[1:]) })
	case "replaces":
		fault = l.editing(args[1], func(body []byte) []byte { return []byte(strings.ReplaceAll(string(body), args[2], args[3])) })
	case "refuses-versions":
		fault = l.refusing(args[1:])
	default:
		ts.Fatalf("unknown fault %s", args[0])
	}
	l.fault.Store(&fault)
}

func (l *faultyLab) hanging(text string) cloudtest.Interceptor {
	return func(_ http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, text) {
			return false
		}
		select {
		case l.hung <- struct{}{}:
		default:
		}
		<-r.Context().Done()
		return true
	}
}

func (l *faultyLab) editing(text string, edit func([]byte) []byte) cloudtest.Interceptor {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, text) {
			return false
		}
		r.Header.Set(askHealthy, "yes")
		cloudtest.Edit("", func(_ *http.Request, body []byte) []byte { return edit(body) }).Serve(w, r, l.Server)
		return true
	}
}

// refusing answers 406 to the microversions that start with one of the texts.
// The recording has only the newest replies, which stand in for the older.
func (l *faultyLab) refusing(versions []string) cloudtest.Interceptor {
	newest := map[string]string{"flavors/detail": "2.61", "servers/detail": "2.69", "os-hypervisors/detail": "2.53"}
	return func(w http.ResponseWriter, r *http.Request) bool {
		const header = "OpenStack-API-Version"
		if slices.ContainsFunc(versions, func(version string) bool { return strings.HasPrefix(r.Header.Get(header), version) }) {
			w.WriteHeader(http.StatusNotAcceptable)
			return true
		}
		version := newest[strings.TrimPrefix(r.URL.Path, "/compute/v2.1/")]
		if version == "" || r.Header.Get(header) == "compute "+version {
			return false
		}
		r.Header.Set(header, "compute "+version)
		r.Header.Set(askHealthy, "yes")
		reply := httptest.NewRecorder()
		l.ServeHTTP(reply, r)
		w.WriteHeader(reply.Code)
		// Flavors are listed with their extra specs only from 2.61 on.
		_, _ = io.WriteString(w, strings.ReplaceAll(reply.Body.String(), `"extra_specs"`, `"unsent"`))
		return true
	}
}

func withoutServices(login []byte, types []string) []byte {
	var reply struct {
		Token map[string]any `json:"token"`
	}
	_ = json.Unmarshal(login, &reply)
	catalog, _ := reply.Token["catalog"].([]any)
	reply.Token["catalog"] = slices.DeleteFunc(catalog, func(entry any) bool { return slices.Contains(types, entry.(map[string]any)["type"].(string)) })
	edited, _ := json.Marshal(reply)
	return edited
}
