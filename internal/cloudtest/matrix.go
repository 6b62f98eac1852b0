package cloudtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// A Fault spoils the reply to one request. The healthy handler gives the true one.
type Fault struct {
	Name  string
	Serve func(w http.ResponseWriter, r *http.Request, healthy http.Handler)
}

// Faults lists what can go wrong with a request to any cloud. A next link that
// leads elsewhere points at stranger.
func Faults(stranger string) []Fault {
	status := func(code int) Fault {
		return Fault{http.StatusText(code), func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			if code == http.StatusTooManyRequests {
				w.Header().Set("Retry-After", "0")
			}
			w.WriteHeader(code)
		}}
	}
	linking := func(link func(*http.Request) string) func(*http.Request, map[string]any) {
		return func(r *http.Request, reply map[string]any) {
			for key, value := range reply {
				if _, isList := value.([]any); isList && !strings.HasSuffix(key, "_links") {
					reply[key+"_links"] = []any{map[string]any{"rel": "next", "href": link(r)}}
				}
			}
			reply["next"] = link(r)
		}
	}
	return []Fault{
		status(http.StatusUnauthorized), status(http.StatusForbidden), status(http.StatusNotFound),
		status(http.StatusTooManyRequests), status(http.StatusInternalServerError), status(http.StatusServiceUnavailable),
		{"reset", func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }},
		{"hang", func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			// The server notices that the client left only once the body is read.
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}},
		{"HTML", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_, _ = io.WriteString(w, "<html>Maintenance</html>")
		}},
		{"cut short", rewriting(func(_ *http.Request, body []byte) []byte { return body[:len(body)/2] })},
		{"empty list", editing(func(_ *http.Request, reply map[string]any) {
			for key, value := range reply {
				if _, isList := value.([]any); isList {
					reply[key] = []any{}
				}
			}
		})},
		{"looping link", editing(linking(func(r *http.Request) string { return "http://" + r.Host + r.URL.RequestURI() }))},
		{"foreign link", editing(linking(func(r *http.Request) string { return stranger + r.URL.Path + "?marker=x" }))},
	}
}

func rewriting(rewrite func(*http.Request, []byte) []byte) func(http.ResponseWriter, *http.Request, http.Handler) {
	return func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
		reply := httptest.NewRecorder()
		healthy.ServeHTTP(reply, r)
		for name, values := range reply.Header() {
			w.Header()[name] = values
		}
		w.Header().Del("Content-Length")
		w.WriteHeader(reply.Code)
		_, _ = w.Write(rewrite(r, reply.Body.Bytes()))
	}
}

func editing(edit func(*http.Request, map[string]any)) func(http.ResponseWriter, *http.Request, http.Handler) {
	return rewriting(func(r *http.Request, body []byte) []byte {
		var reply map[string]any
		if json.Unmarshal(body, &reply) != nil || reply == nil {
			return body
		}
		edit(r, reply)
		edited, _ := json.Marshal(reply)
		return edited
	})
}

// Spoil returns an interceptor that meets every request for the URI with the fault.
func (s *Server) Spoil(uri string, fault Fault, struck *atomic.Bool) Interceptor {
	const marker = "X-Healthy"
	return func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.RequestURI() != uri || r.Header.Get(marker) != "" {
			return false
		}
		struck.Store(true)
		r.Header.Set(marker, "yes")
		fault.Serve(w, r, s)
		return true
	}
}
