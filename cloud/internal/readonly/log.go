package readonly

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

type logKey struct{}

// WithLog has each attempt at a request under this context described to log.
func WithLog(ctx context.Context, log func(line string)) context.Context {
	return context.WithValue(ctx, logKey{}, log)
}

type logging struct{ next http.RoundTripper }

func (l logging) RoundTrip(request *http.Request) (*http.Response, error) {
	log, _ := request.Context().Value(logKey{}).(func(string))
	if log == nil {
		return l.next.RoundTrip(request)
	}
	start := time.Now()
	response, err := l.next.RoundTrip(request)
	outcome := "no answer"
	if err == nil {
		outcome = strconv.Itoa(response.StatusCode)
	}
	log(fmt.Sprintf("%s %s: %s in %s", request.Method, withoutValues(request.URL), outcome, time.Since(start).Round(time.Millisecond)))
	return response, err
}

// withoutValues drops every value of the query, since any may be a token or come
// from a sensitive variable.
func withoutValues(u *url.URL) string {
	text := u.Scheme + "://" + u.Host + u.EscapedPath()
	var names []string
	query := u.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		// What stands alone may be a value itself.
		if query.Get(name) != "" {
			names = append(names, url.QueryEscape(name)+"=...")
		}
	}
	if len(names) > 0 {
		text += "?" + strings.Join(names, "&")
	}
	return text
}
