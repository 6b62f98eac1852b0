// Package kube reads Kubernetes, and never writes to it.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
)

// A Source is a cloud.Source for Kubernetes. The zero value is ready for use.
type Source struct {
	// Progress, if not nil, is told in a few words what is being read.
	Progress func(string)

	sessions map[cloud.KubernetesSelector]*session
}

// Read implements cloud.Source.
func (s *Source) Read(ctx context.Context, query cloud.Query, into *cloud.Snapshot) error {
	for _, asked := range query.Kubernetes {
		session, err := s.session(asked)
		if unknown := unknownLogin(nil); errors.As(err, &unknown) {
			if !slices.ContainsFunc(into.Kubernetes, func(k *cloud.Kubernetes) bool { return slices.Contains(k.Selectors, asked.Selector) }) {
				into.Kubernetes = append(into.Kubernetes, &cloud.Kubernetes{
					Selectors: []cloud.KubernetesSelector{asked.Selector}, Name: asked.Selector.Provider, Unreachable: unknown.Error(),
				})
			}
			continue
		}
		// A list is read once, for the first of the plans that ask for it.
		asked.Names = nil
		for _, other := range query.Kubernetes {
			if other.Selector == asked.Selector {
				asked.Names = append(asked.Names, other.Names...)
			}
		}
		if err == nil {
			err = s.read(ctx, session, asked, session.clusterIn(into, asked.Selector))
		}
		if err != nil {
			return fmt.Errorf("kubernetes: %w", err)
		}
	}
	return nil
}

func (s *Source) session(query cloud.KubernetesQuery) (*session, error) {
	if known := s.sessions[query.Selector]; known != nil {
		return known, nil
	}
	login, err := resolveLogin(query)
	if err != nil {
		return nil, err
	}
	opened, err := newSession(login)
	if err != nil {
		return nil, err
	}
	if s.sessions == nil {
		s.sessions = map[cloud.KubernetesSelector]*session{}
	}
	s.sessions[query.Selector] = opened
	return opened, nil
}

// clusterIn returns the session's cluster, which other logins may share.
func (s *session) clusterIn(snapshot *cloud.Snapshot, selector cloud.KubernetesSelector) *cloud.Kubernetes {
	at := slices.IndexFunc(snapshot.Kubernetes, func(k *cloud.Kubernetes) bool { return k.Site == s.site })
	if at < 0 {
		at, snapshot.Kubernetes = len(snapshot.Kubernetes), append(snapshot.Kubernetes, &cloud.Kubernetes{
			Name: s.name, Site: s.site, Namespace: s.namespace, Lists: map[string]cloud.Section[json.RawMessage]{},
			OpenStack: os.Getenv("OS_CLOUD") != "" || os.Getenv("OS_AUTH_URL") != "",
		})
	}
	cluster := snapshot.Kubernetes[at]
	if !slices.Contains(cluster.Selectors, selector) {
		cluster.Selectors = append(cluster.Selectors, selector)
	}
	if selector.Provider == "" {
		cluster.Namespace = s.namespace
	}
	return cluster
}

const listsAtOnce = 8

func (s *Source) read(ctx context.Context, session *session, query cloud.KubernetesQuery, cluster *cloud.Kubernetes) error {
	var missing []string
	for _, key := range query.Lists {
		if strings.HasSuffix(key, "/") {
			key += session.namespace
		}
		if cluster.Lists[key].Status == cloud.NotAsked && !slices.Contains(missing, key) {
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if s.Progress != nil {
		s.Progress("reading the cluster " + cluster.Name)
	}
	if err := session.greet(ctx); err != nil {
		return err
	}
	var group errgroup.Group
	var lock sync.Mutex
	group.SetLimit(listsAtOnce)
	for _, key := range missing {
		group.Go(func() error {
			section := session.list(ctx, key, query.Names)
			if key == "nodes" {
				cluster.Autoscaler = session.autoscaler(ctx)
			}
			lock.Lock()
			defer lock.Unlock()
			cluster.Lists[key] = section
			return nil
		})
	}
	err := group.Wait()
	crossCheck(cluster.Lists)
	return err
}
