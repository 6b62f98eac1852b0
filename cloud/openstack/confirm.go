package openstack

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// listSurely is list for an answer that nothing else could contradict, and that
// would mean "not found" or "no limit" if it were empty. An empty one stands only
// if a second, different call finds nothing either.
func listSurely[T any](ctx context.Context, s *service, c, second call) ([]T, error) {
	listed, err := list[T](ctx, s, c)
	if err != nil || len(listed) > 0 {
		return listed, err
	}
	others, err := get[[]json.RawMessage](ctx, s, second)
	if err == nil && len(others) > 0 {
		return nil, contradiction(s, c)
	}
	return nil, err
}

// listCounted is listSurely for what a quota counts. If the quota is read too,
// crossCheck compares the two, and no second call is needed.
func listCounted[T any](ctx context.Context, s *service, c call, withQuota bool) ([]T, error) {
	if withQuota {
		return list[T](ctx, s, c)
	}
	return listSurely[T](ctx, s, c, c.firstOnly())
}

// listFiltered is listSurely for a call whose filter the second call leaves to matches.
func listFiltered[T any](ctx context.Context, s *service, wider call, filter, value string, matches func(T) bool) ([]T, error) {
	listed, err := list[T](ctx, s, wider.with(filter, value))
	if err != nil || len(listed) > 0 {
		return listed, err
	}
	if listed, err = list[T](ctx, s, wider); slices.ContainsFunc(listed, matches) {
		return nil, contradiction(s, wider)
	}
	return nil, err
}

func (c call) firstOnly() call { return c.with("limit", "1") }

// at is the same call at another microversion, for lists that take no query.
func (c call) at(versions ...string) call {
	c.versions = versions
	return c
}

func contradiction(s *service, c call) error {
	return source.Failed("%s listed no %s, and some when it was asked again", s.name, c.key)
}

// confirmKeyPairs asks by name for each used key pair that the list lacks.
func (p *pass) confirmKeyPairs(ctx context.Context, queries []cloud.OpenStackQuery) {
	section := &p.target.KeyPairs
	for _, query := range queries {
		for _, name := range query.UsedKeyPairs {
			if !section.OK() || slices.Contains(section.Data, name) || slices.Contains(p.absentKeyPairs, name) {
				continue
			}
			_, err := get[named](ctx, p.own.nova, call{path: "os-keypairs/" + url.PathEscape(name), key: "keypair"})
			switch {
			case source.HasCode(err, http.StatusNotFound):
				p.absentKeyPairs = append(p.absentKeyPairs, name)
			case err == nil:
				*section = source.Unread[[]string](source.Failed("nova has a key pair that it did not list under that name"))
			default:
				*section = source.Unread[[]string](err)
			}
		}
	}
}
