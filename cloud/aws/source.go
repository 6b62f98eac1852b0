// Package aws reads EC2 and Service Quotas, and never writes to them. It logs in
// as Terraform's AWS provider does.
package aws

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
)

// A Source is a cloud.Source for AWS. The zero value is ready for use. It keeps
// its logins between reads, and is not for concurrent use.
type Source struct {
	// Progress, if not nil, is told in a few words what is being read.
	Progress func(string)

	sessions map[cloud.AWSSelector]*session
}

// Read implements cloud.Source.
func (s *Source) Read(ctx context.Context, query cloud.Query, into *cloud.Snapshot) error {
	byTarget := map[*cloud.AWS][]cloud.AWSQuery{}
	for _, q := range query.AWS {
		session, err := s.session(ctx, q)
		if err != nil {
			return err
		}
		target := s.target(session, q.Selector, into)
		byTarget[target] = append(byTarget[target], q)
	}
	group, ctx := errgroup.WithContext(ctx)
	for target, queries := range byTarget {
		if s.Progress != nil && target.Region != "" {
			s.Progress("reading AWS in " + target.Region)
		}
		group.Go(func() error {
			for _, q := range queries {
				r := &reader{session: s.sessions[q.Selector], target: target}
				if err := r.read(ctx, q); err != nil && !q.Selector.Optional {
					return loginError(q.Selector, err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *Source) session(ctx context.Context, q cloud.AWSQuery) (*session, error) {
	if known := s.sessions[q.Selector]; known != nil {
		return known, nil
	}
	opened, err := logIn(ctx, q.Selector, q.Login)
	if err != nil && !q.Selector.Optional {
		return nil, loginError(q.Selector, err)
	}
	if err != nil {
		opened = &session{name: "default", region: q.Selector.Region, unusable: err}
	}
	if s.sessions == nil {
		s.sessions = map[cloud.AWSSelector]*session{}
	}
	s.sessions[q.Selector] = opened
	return opened, nil
}

// target gives logins to one account and region the same target, since they
// share its quotas and its volumes.
func (s *Source) target(login *session, selector cloud.AWSSelector, snapshot *cloud.Snapshot) *cloud.AWS {
	if target := snapshot.FindAWS(selector); target != nil {
		return target
	}
	at := slices.IndexFunc(snapshot.AWS, func(target *cloud.AWS) bool {
		return !selector.Optional && slices.ContainsFunc(target.Selectors, func(other cloud.AWSSelector) bool {
			return !other.Optional && s.sessions[other] != nil && s.sessions[other].place == login.place
		})
	})
	if at < 0 {
		at = len(snapshot.AWS)
		snapshot.AWS = append(snapshot.AWS, &cloud.AWS{Name: login.name, Account: login.account, Region: login.region})
	}
	target := snapshot.AWS[at]
	target.Selectors = append(target.Selectors, selector)
	// A plan spells out the region that its HCL leaves to the environment, and a
	// snapshot should serve both.
	if login.inDefaultRegion {
		for _, selector.Region = range []string{"", login.region} {
			if snapshot.FindAWS(selector) == nil {
				target.Selectors = append(target.Selectors, selector)
			}
		}
	}
	return target
}

func loginError(selector cloud.AWSSelector, err error) error {
	if selector.Alias != "" {
		return fmt.Errorf("provider aws.%s: %w", selector.Alias, err)
	}
	return fmt.Errorf("provider aws: %w", err)
}
