package cloudtest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
)

const (
	// The deadline passes this long after a request hangs, so that the requests
	// beside it can end and their answers are judged.
	hangTime = 300 * time.Millisecond
	// These two only tell "slow" from "never", even on a busy machine. The first
	// is shorter than the time after which a client gives up by itself.
	overtime = 15 * time.Second
	patience = 3 * time.Minute
)

// A trial is one reading of the cloud, with one fault in the requests of some keys.
// Without keys it has no fault, and notes what it sees.
type trial struct {
	keys  []string
	fault Fault
	once  bool

	// struck holds the keys whose requests have come.
	struck sync.Map
	expire func()

	mutex       sync.Mutex
	connections []net.Conn
	seen        map[string][]exchange
	// spoiled is the last edited reply, which its own link leads back to.
	spoiled *httptest.ResponseRecorder
}

type exchange struct {
	request *http.Request
	reply   []byte
}

func (tr *trial) String() string {
	if tr.once {
		return tr.fault.Name + " once in each request"
	}
	return tr.fault.Name + " in " + strings.Join(tr.keys, ", ")
}

// strikes reports whether the fault meets this request.
func (tr *trial) strikes(key string) bool {
	if !slices.Contains(tr.keys, key) {
		return false
	}
	_, again := tr.struck.Swap(key, true)
	return !again || !tr.once
}

func (tr *trial) hasStruck() bool {
	return slices.ContainsFunc(tr.keys, func(key string) bool {
		_, struck := tr.struck.Load(key)
		return struck
	})
}

// A deadline passes when it is told to, so a busy machine cannot make it early.
type deadline struct {
	context.Context
	passed chan struct{}
}

func (d deadline) Done() <-chan struct{} { return d.passed }

func (d deadline) Err() error {
	select {
	case <-d.passed:
		return context.DeadlineExceeded
	default:
		return nil
	}
}

func (m *Matrix) gather(t testing.TB, tr *trial, plans []*plan.Plan, source cloud.Source) (*cloud.Snapshot, error) {
	ctx := deadline{passed: make(chan struct{}), Context: httptrace.WithClientTrace(context.Background(), &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) {
			m.trials.Store(got.Conn.LocalAddr().String(), tr)
			tr.mutex.Lock()
			defer tr.mutex.Unlock()
			tr.connections = append(tr.connections, got.Conn)
		},
	})}
	tr.expire = sync.OnceFunc(func() { close(ctx.passed) })
	defer tr.end()

	var snapshot *cloud.Snapshot
	ended := make(chan error, 1)
	go func() {
		var err error
		snapshot, err = preflight.Gather(ctx, plans, source)
		ended <- err
	}()
	limit, passed := time.After(patience), ctx.Done()
	for {
		select {
		case err := <-ended:
			return snapshot, err
		case <-passed:
			limit, passed = time.After(overtime), nil
		case <-limit:
			t.Errorf("%s: reading did not end", tr)
			return nil, errors.New("reading did not end")
		}
	}
}

// end drops the connections, since hundreds of sources would use up the file descriptors.
func (tr *trial) end() {
	tr.expire()
	tr.mutex.Lock()
	defer tr.mutex.Unlock()
	for _, connection := range tr.connections {
		_ = connection.Close()
	}
}

// ServeHTTP answers as the trial that the request belongs to wants. Outside a
// trial the cloud is healthy.
func (m *Matrix) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	found, ok := m.trials.Load(r.RemoteAddr)
	if !ok {
		m.Healthy.ServeHTTP(w, r)
		return
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	key := r.Method + " " + r.URL.RequestURI()
	if m.Key != nil {
		key = m.Key(r, body)
		r.Body = io.NopCloser(bytes.NewReader(body))
	}

	tr := found.(*trial)
	tr.mutex.Lock()
	spoiled := tr.spoiled
	tr.mutex.Unlock()
	switch {
	case tr.keys == nil:
		tr.note(w, r, key, m.Healthy)
	case spoiled != nil && strings.Contains(r.URL.RequestURI()+string(body), NextPage):
		relay(w, spoiled, spoiled.Body.Bytes(), spoiled.Body.Len())
	case !tr.strikes(key):
		m.Healthy.ServeHTTP(w, r)
	default:
		tr.strike(w, r, m.Healthy)
	}
}

func (tr *trial) note(w http.ResponseWriter, r *http.Request, key string, healthy http.Handler) {
	reply := replyOf(healthy, r)
	tr.mutex.Lock()
	if tr.seen == nil {
		tr.seen = map[string][]exchange{}
	}
	tr.seen[key] = append(tr.seen[key], exchange{r, reply.Body.Bytes()})
	tr.mutex.Unlock()
	relay(w, reply, reply.Body.Bytes(), reply.Body.Len())
}

func (tr *trial) strike(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
	if tr.fault.Name == hang {
		time.AfterFunc(hangTime, tr.expire)
	}
	if tr.fault.edit == nil {
		tr.fault.Serve(w, r, healthy)
		return
	}
	reply := httptest.NewRecorder()
	tr.fault.Serve(reply, r, healthy)
	tr.mutex.Lock()
	tr.spoiled = reply
	tr.mutex.Unlock()
	relay(w, reply, reply.Body.Bytes(), reply.Body.Len())
}
