package demand

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/openstack/nova"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// A Group is a server group that gains or moves members.
type Group struct {
	cloud.ServerGroup
	Located rule.Partial[*nova.Group]
	// Maker is nil for a group that exists.
	Maker *apply.Instance
	// Joiners are the servers that the scheduler places as members.
	Joiners []*Server
}

// findGroup returns the group that a new server joins.
func (b *builder) findGroup(s *Server) rule.Fact[*Group] {
	wanted := rule.Arg(s.Instance, "scheduler_hints").First().Get("group")
	if wanted.Unset() {
		return rule.Known[*Group](nil)
	}
	maker := wanted.Source(GroupType)
	if maker != nil {
		return rule.Map(plannedGroup(maker), func(made cloud.ServerGroup) *Group {
			if b.groupOf[maker] == nil {
				b.groupOf[maker] = b.addGroup(made, maker)
			}
			return b.groupOf[maker].join(s)
		})
	}
	if len(wanted.NewSources(GroupType)) > 0 {
		// The group will exist, but which one it is cannot be told.
		return rule.Unknown[*Group](wanted.Reason())
	}
	groups := catalog[cloud.ServerGroup]{
		noun:     "server group",
		identify: func(g *cloud.ServerGroup) (id, name string) { return g.ID, "" },
		missing:  "Instance group %s could not be found.",
	}
	return rule.Map(groups.find(b, byID(wanted), b.ServerGroups()), func(found *cloud.ServerGroup) *Group {
		return b.existingGroup(*found).join(s)
	})
}

// presentGroup returns the group that an existing server is in.
func (b *builder) presentGroup(s *Server) rule.Fact[*Group] {
	return rule.Map(b.ServerGroups(), func(groups []cloud.ServerGroup) *Group {
		for _, group := range groups {
			if slices.Contains(group.Members, s.ID()) {
				return b.existingGroup(group).join(s)
			}
		}
		return nil
	})
}

func plannedGroup(maker *apply.Instance) rule.Fact[cloud.ServerGroup] {
	return rule.Derive(func(r rule.Reader) cloud.ServerGroup {
		policy, _ := rule.Arg(maker, "policies").First().Text().Get(r)
		perHost, _ := rule.Arg(maker, "rules").First().Get("max_server_per_host").Int().Get(r)
		return cloud.ServerGroup{
			Name:       cmp.Or(label(maker, "name"), maker.Address.String()),
			Policy:     policy,
			MaxPerHost: int(perHost),
		}
	})
}

func (b *builder) existingGroup(found cloud.ServerGroup) *Group {
	if b.groupByID[found.ID] == nil {
		b.groupByID[found.ID] = b.addGroup(found, nil)
	}
	return b.groupByID[found.ID]
}

func (b *builder) addGroup(described cloud.ServerGroup, maker *apply.Instance) *Group {
	group := &Group{ServerGroup: described, Located: b.Locate(described), Maker: maker}
	b.Groups = append(b.Groups, group)
	return group
}

func (g *Group) join(s *Server) *Group {
	g.Joiners = append(g.Joiners, s)
	return g
}
