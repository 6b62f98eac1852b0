// Package readonly makes the HTTP client through which every source talks to
// its cloud. The client cannot write, reaches only the hosts it was told of,
// bounds each request in time and retries passing faults.
package readonly

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// The client's refusals. A refused request was never sent.
var (
	ErrWrite       = errors.New("refused to send a request that could write")
	ErrUnknownHost = errors.New("refused to send a request to an unknown host")
)

// Options configure a Client. The zero value is usable.
type Options struct {
	TLS *tls.Config
	// Timeout bounds one attempt, its body included. The default is a minute.
	Timeout time.Duration
	// MayPost picks the POST requests that change nothing, such as a login.
	MayPost func(*http.Request) bool
}

// A Client is an HTTP client that only reads. It reaches no host until Allow
// names one.
type Client struct {
	*http.Client
	guard *guard
}

// New returns a client with connections of its own.
func New(options Options) *Client {
	network := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSClientConfig:     options.TLS,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     30 * time.Second,
	}
	g := &guard{
		mayPost: options.MayPost,
		next:    retrying(logging{&wholeReply{next: network, timeout: cmp.Or(options.Timeout, time.Minute)}}),
	}
	// Redirects are followed above the guard, so that it sees every hop.
	return &Client{Client: &http.Client{Transport: g}, guard: g}
}

// Allow lets the client reach the scheme, host and port of an endpoint.
func (c *Client) Allow(endpoint *url.URL) { c.guard.origins.Store(origin(endpoint), true) }

type guard struct {
	origins sync.Map
	mayPost func(*http.Request) bool
	next    http.RoundTripper
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := g.check(request); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	return g.next.RoundTrip(request)
}

func (g *guard) check(request *http.Request) error {
	reads := request.Method == http.MethodGet || request.Method == http.MethodHead ||
		request.Method == http.MethodPost && g.mayPost != nil && g.mayPost(request)
	if !reads {
		return ErrWrite
	}
	if _, known := g.origins.Load(origin(request.URL)); !known {
		return ErrUnknownHost
	}
	return nil
}

func origin(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}
