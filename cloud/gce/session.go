package gce

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/readonly"
	"github.com/tffit/tffit/cloud/internal/source"
)

// Rate limits are counted by the minute, so the pauses add up to one.
var throttlePauses = []time.Duration{500 * time.Millisecond, 2 * time.Second, 8 * time.Second, 20 * time.Second, 30 * time.Second}

var (
	errNonsense  = errors.New("the Compute API sent an answer that made no sense")
	errThrottled = errors.New("the Compute API kept answering that its rate limit is exceeded")
	errBadToken  = errors.New("the Compute API rejected the login (401 Unauthorized); " +
		"renew the access token, or run `gcloud auth application-default login`")
)

// A session is one login at one endpoint.
type session struct {
	client   *readonly.Client
	endpoint *url.URL
	header   http.Header
	pauses   []time.Duration
	// noLogin, if not nil, is why no request can be made.
	noLogin error

	answered, rejected, throttled atomic.Bool
	// silence is why the endpoint gave no answer.
	silence atomic.Pointer[string]
}

func newSession(ctx context.Context, q cloud.GCEQuery, pauses []time.Duration) *session {
	c := &session{client: readonly.New(readonly.Options{}), header: http.Header{"User-Agent": {"tffit"}}, pauses: pauses}
	if pauses == nil {
		c.pauses = throttlePauses
	}
	l := login(q)
	if c.endpoint, c.noLogin = l.endpoint("compute", "compute/v1/"); c.noLogin != nil {
		c.endpoint = &url.URL{}
		return c
	}
	c.client.Allow(c.endpoint)
	var token string
	token, c.noLogin = l.token(ctx)
	c.header.Set("Authorization", "Bearer "+token)
	if billed := l.setting("billing_project", "GOOGLE_BILLING_PROJECT"); billed != "" &&
		l.setting("user_project_override", "USER_PROJECT_OVERRIDE") == "true" {
		c.header.Set("X-Goog-User-Project", billed)
	}
	return c
}

// beta returns the endpoint of the beta API, which alone shows multiWriter.
func (c *session) beta() *url.URL {
	if strings.HasSuffix(strings.TrimSuffix(c.endpoint.Path, "/"), "/v1") {
		return c.endpoint.JoinPath("../beta")
	}
	return c.endpoint
}

// unusable returns an error if nothing at all can be read through the session.
func (c *session) unusable() error {
	switch silence := c.silence.Load(); {
	case c.noLogin != nil:
		return c.noLogin
	case c.rejected.Load():
		return errBadToken
	case silence != nil && !c.answered.Load():
		return fmt.Errorf("the Compute API at %s %s; check the network and compute_custom_endpoint", c.endpoint.Host, *silence)
	}
	return nil
}

// Paths come from plans, and must not lead anywhere but to a resource.
var resourcePath = regexp.MustCompile(`^projects(/[A-Za-z0-9][-\w.:]*)+$`)

func (c *session) get(ctx context.Context, endpoint *url.URL, path string, query url.Values, reply any) error {
	if err := c.unusable(); err != nil {
		return err
	}
	if strings.HasPrefix(path, "projects//") {
		return errors.New("no project is named; set GOOGLE_PROJECT")
	}
	if !resourcePath.MatchString(path) {
		return fmt.Errorf("%q is not the path of a resource", path)
	}
	address := endpoint.JoinPath(path)
	address.RawQuery = query.Encode()
	for attempt := 0; !c.throttled.Load(); attempt++ {
		longest, err := c.getOnce(ctx, address, reply)
		if !errors.Is(err, errThrottled) {
			return err
		}
		if attempt == len(c.pauses) {
			// The requests still to come would each wait as long, in vain.
			c.throttled.Store(true)
			break
		}
		select {
		case <-ctx.Done():
			return errThrottled
		case <-time.After(min(c.pauses[attempt], longest)):
		}
	}
	return errThrottled
}

// getOnce returns with a refusal the longest pause worth making: its Retry-After, or a minute.
func (c *session) getOnce(ctx context.Context, address *url.URL, reply any) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return 0, errors.New("the Compute API has an address that is not valid")
	}
	request.Header = c.header.Clone()
	response, err := c.client.Do(request)
	if err != nil {
		why := readonly.Explain(err)
		c.silence.Store(&why)
		return 0, source.Unanswered("the Compute API", err)
	}
	defer func() { _ = response.Body.Close() }()
	c.answered.Store(true)
	if response.StatusCode != http.StatusOK {
		return retryablehttp.DefaultBackoff(time.Minute, time.Minute, 0, response), c.refusal(response.StatusCode, response.Body)
	}
	if json.NewDecoder(response.Body).Decode(reply) != nil {
		return 0, errNonsense
	}
	return 0, nil
}

func (c *session) refusal(status int, body io.Reader) error {
	var reply struct {
		Error struct {
			Code            int
			Errors, Details []struct{ Reason string }
		}
	}
	_ = json.NewDecoder(body).Decode(&reply)
	because := func(reasons ...string) bool {
		return slices.ContainsFunc(slices.Concat(reply.Error.Errors, reply.Error.Details), func(e struct{ Reason string }) bool {
			return slices.Contains(reasons, e.Reason)
		})
	}
	switch {
	case status == http.StatusTooManyRequests, because("rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED"):
		return errThrottled
	// A 404 from a proxy or a wrong endpoint says nothing of the resource.
	case status == http.StatusNotFound && reply.Error.Code == status:
		return errNotFound
	case status == http.StatusUnauthorized:
		c.rejected.Store(true)
		return errBadToken
	case because("accessNotConfigured", "SERVICE_DISABLED"):
		return source.Absent("the Compute API is not enabled in the project")
	}
	return source.Answered("the Compute API", status)
}
