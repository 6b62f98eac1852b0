package readonly_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tffit/tffit/cloud/internal/readonly"
)

// serve returns a client that may reach the handler, and counts the calls.
func serve(t *testing.T, options readonly.Options, handler func(call int32, w http.ResponseWriter, r *http.Request)) (*readonly.Client, string, *atomic.Int32) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler(calls.Add(1), w, r) }))
	t.Cleanup(server.Close)
	client := readonly.New(options)
	address, _ := url.Parse(server.URL)
	client.Allow(address)
	return client, server.URL, &calls
}

func send(client *readonly.Client, method, address string) (string, error) {
	request, err := http.NewRequest(method, address, nil)
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return response.Status + string(body), err
}

func TestOnlyTheLoginMayBePosted(t *testing.T) {
	options := readonly.Options{MayPost: func(r *http.Request) bool { return r.URL.Path == "/login" }}
	client, address, calls := serve(t, options, func(_ int32, w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "moved" {
			http.Redirect(w, r, "/servers", http.StatusTemporaryRedirect)
		}
	})
	for _, write := range [][2]string{{"POST", "/servers"}, {"PUT", "/login"}, {"PATCH", "/login"}, {"DELETE", "/login"}, {"POST", "/login?moved"}} {
		if _, err := send(client, write[0], address+write[1]); !errors.Is(err, readonly.ErrWrite) {
			t.Errorf("%v: got %v, want a refusal", write, err)
		}
	}
	if _, err := send(client, "POST", address+"/login"); err != nil || calls.Load() != 2 {
		t.Errorf("got %v after %d calls, want the two logins alone", err, calls.Load())
	}
}

func TestOtherHostsAreNotReached(t *testing.T) {
	_, outsider, calls := serve(t, readonly.Options{}, func(int32, http.ResponseWriter, *http.Request) {})
	client, address, _ := serve(t, readonly.Options{}, func(_ int32, w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, outsider, http.StatusFound)
	})
	for _, target := range []string{outsider, address} {
		if _, err := send(client, "GET", target); !errors.Is(err, readonly.ErrUnknownHost) || calls.Load() != 0 {
			t.Errorf("got %v and %d calls outside, want a refusal", err, calls.Load())
		}
	}
}

func TestFaults(t *testing.T) {
	for name, c := range map[string]struct {
		fault   func(http.ResponseWriter)
		lasting string
	}{
		"busy": {func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}, "429 Too Many Requests"},
		"broken": {func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) }, "500 Internal Server Error"},
		"reset":  {func(http.ResponseWriter) { panic(http.ErrAbortHandler) }, "closed the connection without an answer"},
		"cut": {func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "{")
		}, "sent an answer that was cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, address, _ := serve(t, readonly.Options{}, func(call int32, w http.ResponseWriter, _ *http.Request) {
				if call != 3 {
					c.fault(w)
				}
			})
			if got, err := send(client, "GET", address); got != "200 OK" {
				t.Errorf("a passing fault gave %q, %v", got, err)
			}
			got, err := send(client, "GET", address)
			if err != nil {
				got = readonly.Explain(err)
			}
			if got != c.lasting {
				t.Errorf("a lasting fault gave %q, want %q", got, c.lasting)
			}
		})
	}
}

func TestAStalledBodyTimesOutOnce(t *testing.T) {
	client, address, calls := serve(t, readonly.Options{Timeout: 200 * time.Millisecond}, func(_ int32, w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	_, err := send(client, "GET", address)
	if got := readonly.Explain(err); got != "did not answer in time" || calls.Load() > 1 {
		t.Errorf("got %q after %d calls", got, calls.Load())
	}
}
