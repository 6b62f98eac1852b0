package kube

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/readonly"
)

// A session reads one API server.
type session struct {
	client                *http.Client
	server                *url.URL
	name, site, namespace string
	greeted               bool
}

func newSession(l login) (*session, error) {
	server, _, err := rest.DefaultServerUrlFor(l.Config)
	if err != nil {
		return nil, errors.New("the address of the API server is not a URL")
	}
	if l.Proxy != nil {
		return nil, errors.New("a proxy in the kubeconfig or the provider block is not supported; set HTTPS_PROXY instead")
	}
	l.UserAgent = "tffit"
	secure, err := rest.TLSConfigFor(l.Config)
	if err != nil {
		return nil, fmt.Errorf("the login for %s cannot be used: %w", server.Host, err)
	}
	guarded := readonly.New(readonly.Options{TLS: secure})
	guarded.Allow(server)
	transport, err := rest.HTTPWrappersForConfig(l.Config, guarded.Transport)
	if err != nil {
		return nil, fmt.Errorf("the login for %s cannot be used: %w", server.Host, err)
	}
	return &session{
		client: &http.Client{Transport: transport}, server: server,
		name: cmp.Or(l.context, server.Host), namespace: cmp.Or(l.namespace, "default"),
		site: fmt.Sprintf("%.8x", sha256.Sum256([]byte(address(server.Host+server.Path)))),
	}, nil
}

// get returns the HTTP status, if there was an answer, and a predicate for what
// went wrong, if anything did.
func (s *session) get(ctx context.Context, path string, query url.Values, into any) (status int, problem string) {
	target := s.server.JoinPath(path)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return 0, "has an address that is not valid"
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.client.Do(request)
	if err != nil && strings.Contains(err.Error(), "getting credentials") {
		return 0, "was not asked, because the login's exec plugin failed"
	} else if err != nil {
		return 0, readonly.Explain(err)
	}
	defer func() { _ = response.Body.Close() }()
	// A refusal is decoded too, for what it says of the object.
	err = json.NewDecoder(response.Body).Decode(into)
	switch {
	case response.StatusCode != http.StatusOK:
		return response.StatusCode, fmt.Sprintf("answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case err != nil:
		return response.StatusCode, notTheAPI
	}
	return response.StatusCode, ""
}

const notTheAPI = "sent an answer that is not the API's"

// greet tells a cluster that cannot be used at all from one that denies a list.
func (s *session) greet(ctx context.Context) error {
	if s.greeted {
		return nil
	}
	switch status, problem := s.get(ctx, "/api", nil, &struct{}{}); {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s refused the login (401 Unauthorized); renew it, and try `kubectl get nodes`", s.server.Host)
	case problem != "" && status != http.StatusForbidden:
		return fmt.Errorf("the API server %s %s; try `kubectl get nodes`", s.server.Host, problem)
	}
	s.greeted = true
	return nil
}

func unread[T any](status int, problem string) cloud.Section[T] {
	section := cloud.Section[T]{Status: cloud.Failed, Reason: "the API server " + problem}
	if status == http.StatusForbidden || status == http.StatusUnauthorized {
		section.Status = cloud.Denied
	}
	return section
}
