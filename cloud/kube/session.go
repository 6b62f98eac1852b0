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
	"github.com/tffit/tffit/cloud/internal/source"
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

const apiServer = "the API server"

func (s *session) get(ctx context.Context, path string, query url.Values, into any) error {
	return s.getFrom(ctx, apiServer, path, query, into)
}

// getFrom is get with the name that its errors give the server.
func (s *session) getFrom(ctx context.Context, server, path string, query url.Values, into any) error {
	target := s.server.JoinPath(path)
	target.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return source.Failed("%s has an address that is not valid", server)
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.client.Do(request)
	if err != nil && strings.Contains(err.Error(), "getting credentials") {
		return source.Failed("%s was not asked, because the login's exec plugin failed", server)
	} else if err != nil {
		return source.Unanswered(server, err)
	}
	defer func() { _ = response.Body.Close() }()
	// A refusal is decoded too, for what it says of the object.
	err = json.NewDecoder(response.Body).Decode(into)
	if response.StatusCode != http.StatusOK {
		problem := source.Answered(server, response.StatusCode)
		if response.StatusCode == http.StatusUnauthorized {
			problem.Status = cloud.Denied
		}
		return problem
	}
	if err != nil {
		return notTheAPI(server)
	}
	return nil
}

func notTheAPI(server string) error {
	return source.Failed("%s sent an answer that is not the API's", server)
}

// greet tells a cluster that cannot be used at all from one that denies a list.
func (s *session) greet(ctx context.Context) error {
	if s.greeted {
		return nil
	}
	err := s.getFrom(ctx, apiServer+" "+s.server.Host, "/api", nil, &struct{}{})
	if source.HasCode(err, http.StatusUnauthorized) {
		return fmt.Errorf("%s refused the login (401 Unauthorized); renew it, and try `kubectl get nodes`", s.server.Host)
	}
	if err != nil && !source.HasCode(err, http.StatusForbidden) {
		return fmt.Errorf("%w; try `kubectl get nodes`", err)
	}
	s.greeted = true
	return nil
}
