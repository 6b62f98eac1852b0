package cloudtest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
)

// A Fault spoils the reply to one request.
type Fault struct {
	Name string
	// Passing means that a client must try again, and so get over one strike.
	Passing bool
	// Serve may ask the healthy handler for the true reply.
	Serve func(w http.ResponseWriter, r *http.Request, healthy http.Handler)

	// edit, if set, is how Serve changes the true body. Nil means no change.
	edit func(r *http.Request, body []byte) []byte
}

// The names of the faults that need special care.
const (
	EmptyList = "empty list"
	hang      = "hang"
)

// NextPage is the token of the page that a spoiled link leads to. A request that
// holds it, in its address or its body, gets the spoiled reply again.
const NextPage = "spoiled-next-page"

// Refusal answers with a status and a body, such as a cloud's own form of
// throttling or of "not found".
func Refusal(name string, passing bool, status int, body string) Fault {
	return Fault{Name: name, Passing: passing, Serve: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "0")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}}
}

// Edit changes the body of the true reply. It is not tried on a request for
// which the function returns nil or the same body.
func Edit(name string, edit func(r *http.Request, body []byte) []byte) Fault {
	return Fault{Name: name, edit: edit, Serve: func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
		reply := replyOf(healthy, r)
		body := edit(r, reply.Body.Bytes())
		if body == nil {
			body = reply.Body.Bytes()
		}
		relay(w, reply, body, len(body))
	}}
}

func (m *Matrix) faults(stranger string) []Fault {
	status := func(code int, passing bool) Fault { return Refusal(strconv.Itoa(code), passing, code, "") }
	linking := func(name string, origin func(*http.Request) string) Fault {
		return Edit(name, func(r *http.Request, body []byte) []byte { return m.Link(body, origin(r)+r.URL.Path) })
	}
	return append([]Fault{
		status(http.StatusUnauthorized, false), status(http.StatusForbidden, false), status(http.StatusNotFound, false),
		status(http.StatusTooManyRequests, true), status(http.StatusInternalServerError, true), status(http.StatusServiceUnavailable, true),
		Refusal("HTML", false, http.StatusOK, "<html><body>Maintenance</body></html>"),
		{Name: "reset", Passing: true, Serve: func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }},
		{Name: hang, Serve: func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			// The server notices that the client left only once the body is read.
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}},
		{Name: "cut short", Passing: true, Serve: func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
			reply := replyOf(healthy, r)
			relay(w, reply, reply.Body.Bytes()[:reply.Body.Len()/2], reply.Body.Len())
		}},
		{Name: "foreign redirect", Serve: func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			http.Redirect(w, r, stranger+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		}},
		// A proxy that lost its upstream can frame half a body as if it were whole.
		Edit("half a body", func(_ *http.Request, body []byte) []byte { return body[:len(body)/2] }),
		Edit(EmptyList, func(_ *http.Request, body []byte) []byte { return m.Empty(body) }),
		linking("looping link", originOf),
		linking("foreign link", func(*http.Request) string { return stranger }),
	}, m.More...)
}

func originOf(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func replyOf(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, r)
	return reply
}

// relay sends a reply with another body, which it says has the given length.
func relay(w http.ResponseWriter, reply *httptest.ResponseRecorder, body []byte, length int) {
	maps.Copy(w.Header(), reply.Header())
	w.Header().Set("Content-Length", strconv.Itoa(length))
	w.WriteHeader(reply.Code)
	_, _ = w.Write(body)
}

// EditLists calls edit for each member of a JSON object that is a list, and
// returns the edited object. It returns nil if there is no list.
func EditLists(body []byte, edit func(object map[string]any, list string)) []byte {
	var members map[string]json.RawMessage
	if json.Unmarshal(body, &members) != nil {
		return nil
	}
	object := map[string]any{}
	var lists []string
	for name, member := range members {
		object[name] = member
		if member[0] == '[' {
			lists = append(lists, name)
		}
	}
	if lists == nil {
		return nil
	}
	for _, name := range lists {
		edit(object, name)
	}
	edited, _ := json.Marshal(object)
	return edited
}

// EmptyJSON empties the lists that are members of a JSON object.
func EmptyJSON(body []byte) []byte {
	return EditLists(body, func(object map[string]any, list string) { object[list] = []any{} })
}
